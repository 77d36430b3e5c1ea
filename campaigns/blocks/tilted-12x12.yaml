# As models.yaml, for monoprop's published 12 x 12 problem. Raise `reps` to 6 for a verdict.
schema: evenarm.campaign/1
name: blocks-tilted-12x12
reps: 2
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
  {tree}/build/bin/evenarm-engine generate tilted-ising --lattice 12x12 --steps 28
  --observable 'Z20 Z21' | {tree}/build/bin/evenarm-engine run - --threads 1 --quiet
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes]
