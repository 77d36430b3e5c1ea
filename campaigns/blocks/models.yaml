# `propagate` against that of the release, which takes the operator through one gate at a time. Run
# the campaigns of this folder in a git checkout; docs/performance/engine.md has the results.
schema: evenarm.campaign/1
name: blocks-models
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
  {tree}/build/bin/evenarm-engine generate {model} {setting} |
  {tree}/build/bin/evenarm-engine run - --max-weight {weight} --threads 1 --quiet
cells:
  - {name: tilted, vars: {model: tilted-ising, setting: --lattice=8x8, weight: none}}
  - {name: no Clifford, vars: {model: kicked-ising, setting: --zz-angle=1.2, weight: 8}}
  - {name: kicked 10, vars: {model: kicked-ising, setting: --steps=20, weight: 10}}
  - {name: kicked 12, vars: {model: kicked-ising, setting: --steps=20, weight: 12}}
  - {name: hubbard, vars: {model: hubbard, setting: --lattice=60, weight: 6}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes]
