# Measures the geometries that `evenarm-engine plan --choose` picked for a node of two cores against
# the others. Arms are named ranks x threads x partitions. It picked 1x2x128 for the cell "kicked"
# and 2x1x8 for "tilted", so those are the baselines. docs/performance/planning.md has the results.
schema: evenarm.campaign/1
name: planning-geometry
reps: 4
timeout: 5m
vars: {routing: linear}
command: [evenarm-engine, run, "../problems/{problem}.json", --parameters, "{angles}",
          --max-weight, "{weight}", --min-coeff, "{coeff}",
          --routing, "{routing}", --partitions, "{partitions}"]

arms:
  - {name: 1x2x128, threads: 2, vars: {partitions: 128}}
  - {name: 2x1x8, ranks: 2, threads: 1, vars: {partitions: 8}}
  - {name: 1x2x16, threads: 2, vars: {partitions: 16}, baseline: &picked [1x2x128, 2x1x8]}
  - {name: 1x2x32, threads: 2, vars: {partitions: 32}, baseline: *picked}
  - {name: 1x2x64, threads: 2, vars: {partitions: 64}, baseline: *picked}
  - {name: 2x1x32, ranks: 2, threads: 1, vars: {partitions: 32}, baseline: *picked}
  - {name: scatter 1x2x16, threads: 2, vars: {partitions: 16, routing: scatter}, baseline: *picked}

cells:
  - {name: kicked, vars: {problem: kicked-ising, angles: 0.7, weight: 10, coeff: 5e-5}}
  - {name: tilted, vars: {problem: tilted-ising, angles: "0.1,0.03,0.07", weight: none, coeff: 8e-6}}

same_work: [terms]
compare: [wall_seconds]
correction: none
