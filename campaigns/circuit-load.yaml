# Does a circuit load in time proportional to its size? Each arm reads an OpenQASM file of h, cx and
# rz gates on 127 qubits. docs/performance/circuits.md has the results.
schema: evenarm.campaign/1
name: circuit-load
reps: 12
timeout: 120s
correction: none
directory: "{out}"
setup:
  - awk
  - -v
  - gates={gates}
  - |
    BEGIN {
      file = ".circuit-" gates ".qasm"
      print "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[127];" > file
      for (i = 0; i < gates; i++) {
        q = i * 7919 % 126
        if (i % 3 == 0) printf "h q[%d];\n", q > file
        else if (i % 3 == 1) printf "cx q[%d],q[%d];\n", q, q + 1 > file
        else printf "rz(%.17g) q[%d];\n", sin(i), q > file
      }
    }
cleanup: [rm, -f, ".circuit-{gates}.qasm"]
command: [evenarm-engine, run, ".circuit-{gates}.qasm", --observable, I, --quiet]

arms:
  - {name: million, vars: {gates: 1000000}}
  - {name: four_million, vars: {gates: 4000000}}
compare: [load_seconds, peak_rss_bytes]

assert:
  - name: four times the gates take under five times as long
    gate: load_seconds
    not_higher_by: 400%
