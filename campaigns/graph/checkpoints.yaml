# A gradient through 1,000 steps: the release's whole graph, which takes 4.1 GiB, against checkpoints
# within 400 MiB for the whole job. Raise `reps` to 6 for a verdict.
schema: evenarm.campaign/1
name: graph-checkpoints
reps: 1
timeout: 20m
correction: none
threads: 1
repository: ../..
build: >-
  cmake -S . -B build -DEVENARM_TESTS=OFF &&
  cmake --build build --target evenarm-engine --parallel 8
setup: >-
  evenarm-engine generate kicked-ising --lattice 5x5 --zz-angle 1.2 --x-angle 0.05 --max-weight 4
  --min-coeff none --observable Z12 --steps 1000 > {out}/deep.json
command: ["{tree}/build/bin/evenarm-engine", run, "{out}/deep.json", --ops, gradient,
          --threads, "1", --quiet]
arms:
  - {name: release, ref: 1462f9e}
  - {name: checkpoints, working_tree: true, args: [--checkpoints, auto, --memory-limit, 370MiB]}
  - name: two ranks
    working_tree: true
    ranks: 2
    args: [--checkpoints, auto, --memory-limit, 175MiB]
metrics:
  first_slope: {file: "{result}", pointer: /gradient/0}
same_work: [terms, {metric: energy, absolute: 1e-10}, {metric: first_slope, absolute: 1e-9}]
compare: [wall_seconds, total_peak_rss_bytes]
