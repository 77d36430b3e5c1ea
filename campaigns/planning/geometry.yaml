# Measures the geometry that `evenarm-engine plan --choose` picks for a node of two cores against
# others, which are named ranks x threads x partitions. docs/performance/planning.md has the results.
schema: evenarm.campaign/1
name: planning-geometry
reps: 20
timeout: 5m
threads: 2
directory: "{out}"
vars: {routing: linear}
setup: evenarm-engine generate {model} --lattice {lattice} --steps {steps} >.{cell}.json
cleanup: [rm, -f, ".{cell}.json", ".{cell}.sh"]
command: [evenarm-engine, run, ".{cell}.json", --parameters, "{angles}", --observable, "{observable}",
          --max-weight, "{weight}", --min-coeff, "{coeff}", --ops, "{ops}",
          --routing, "{routing}", --partitions, "{partitions}"]

arms:
  # Its setup asks the planner, and turns the first row of the ranking into a command.
  - name: chosen
    setup: |
      evenarm-engine generate {model} --lattice {lattice} --steps {steps} >.{cell}.json
      evenarm-engine plan .{cell}.json --parameters {angles} --observable {observable} \
          --max-weight {weight} --min-coeff {coeff} --ops {ops} --choose --node-cores 2 |
        awk 'NR == 2 { print "exec", ($2 > 1 ? "mpirun -n " $2 : ""), "evenarm-engine run \"$@\"",
                             "--threads", $3, "--partitions", $4, "--routing", $5 }' >.{cell}.sh
      test -s .{cell}.sh
    command: [sh, ".{cell}.sh", ".{cell}.json", --parameters, "{angles}", --observable, "{observable}",
              --max-weight, "{weight}", --min-coeff, "{coeff}", --ops, "{ops}"]
  - {name: 1x2x4, vars: {partitions: 4}}
  - {name: 1x2x8, vars: {partitions: 8}}
  - {name: 1x2x16, vars: {partitions: 16}}
  - {name: 2x1x2, ranks: 2, threads: 1, vars: {partitions: 2}}
  - {name: 2x1x8, ranks: 2, threads: 1, vars: {partitions: 8}}
  - {name: scatter 1x2x16, vars: {partitions: 16, routing: scatter}}

cells:
  - name: kicked
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 10, angles: 0.60, weight: 12,
           observable: Z60 Z61, ops: propagate, coeff: 5e-5}
  - name: tilted
    vars: {model: tilted-ising, lattice: 100, steps: 18, angles: "0.43,0.16,0.39", weight: none,
           observable: Z58, ops: "propagate,energy,gradient", coeff: 3e-4}
  - name: hubbard
    vars: {model: hubbard, lattice: 4x6, steps: 12, angles: 0.21, weight: 10, observable: m56 m57,
           ops: "propagate,energy,gradient", coeff: 2e-4}
  - name: hubbard-chain
    vars: {model: hubbard, lattice: 36, steps: 17, angles: 0.17, weight: 8, observable: m60 m61,
           ops: "energy,gradient", coeff: 1.5e-4}

same_work: [terms]
compare: [wall_seconds]
correction: none

assert:
  - name: the chosen geometry is within 10% of every other
    gate: wall_seconds
    not_lower_by: 9.09%

tables:
  - name: What ran
    values: [config.ranks, config.threads, config.partitions, wall_seconds]
