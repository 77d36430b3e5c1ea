# As models.yaml, for circuits without layers. random.awk writes them.
schema: evenarm.campaign/1
name: blocks-random
reps: 6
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
  awk -f random.awk -v sites={sites} -v gates={gates} -v span={span} -v angle={angle}
  -v cliffords={cliffords} |
  {tree}/build/bin/evenarm-engine run - --min-coeff {coeff} --threads 1 --quiet
cells:
  - {name: exact, vars: {sites: 9, gates: 250, span: 9, angle: 1.5, cliffords: 0, coeff: none}}
  - {name: chain, vars: {sites: 30, gates: 2000, span: 1, angle: 1.5, cliffords: 0, coeff: 2e-3}}
  - {name: Cliffords, vars: {sites: 30, gates: 450, span: 1, angle: 1.5, cliffords: 0.4, coeff: 3e-4}}
  - {name: all to all, vars: {sites: 40, gates: 500, span: 40, angle: 0.3, cliffords: 0, coeff: 1e-5}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes]
