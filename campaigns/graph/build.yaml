# The peak memory and the time of `build_graph` against the release's, for graphs of equal size. Run
# the campaigns of this folder in a git checkout; docs/performance/engine.md has the results.
schema: evenarm.campaign/1
name: graph-build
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
  {tree}/build/bin/evenarm-engine generate {model} |
  {tree}/build/bin/evenarm-engine run - --max-weight {weight} --ops energy --threads 1 --quiet
cells:
  - {name: hubbard, vars: {model: hubbard, weight: 6}}
  - {name: kicked 10, vars: {model: kicked-ising, weight: 10}}
  - {name: tilted, vars: {model: tilted-ising, weight: none}}
same_work: [terms, graph_bytes, endpoints, scalings, {metric: energy, absolute: 1e-10}]
compare: [build_graph_peak_bytes, build_graph_seconds]
