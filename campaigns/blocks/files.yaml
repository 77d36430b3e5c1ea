# As models.yaml, for files that evenarm does not ship. Set CIRCUITS to a folder that has QASMBench's
# files in qasm/, and a LiH problem as molecules/lih.json.
schema: evenarm.campaign/1
name: blocks-files
reps: 20
timeout: 10m
correction: none
threads: 1
repository: ../..
build: >-
  cmake -S . -B build -DEVENARM_TESTS=OFF &&
  cmake --build build --target evenarm-engine --parallel 8
arms:
  - {name: release, ref: 1462f9e}
  - {name: current, working_tree: true}
command: >-
  {tree}/build/bin/evenarm-engine run "$CIRCUITS"/{file} {option} --threads 1 --quiet
cells:
  - {name: LiH, vars: {file: molecules/lih.json, option: --ops=propagate}}
  - {name: adder_n10, vars: {file: qasm/adder_n10.qasm, option: --observable=Z1}}
  - {name: pea_n5, vars: {file: qasm/pea_n5.qasm, option: --observable=Z1}}
  - {name: qaoa_n3, vars: {file: qasm/qaoa_n3.qasm, option: --observable=Z1}}
  - {name: sat_n7, vars: {file: qasm/sat_n7.qasm, option: --observable=Z1}}
  - {name: toffoli_n3, vars: {file: qasm/toffoli_n3.qasm, option: --observable=Z1}}
  - {name: wstate_n3, vars: {file: qasm/wstate_n3.qasm, option: --observable=Z1}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes]
