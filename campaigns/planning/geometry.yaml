# Measures the geometry that `evenarm-engine plan --choose` picks for two cores against the others.
# It is the baseline, so no other arm may take less than 1/1.1 of its time.
schema: evenarm.campaign/1
name: planning-geometry
reps: 4
timeout: 5m
allow_equal_arms: true
vars: {routing: linear}
command: [evenarm-engine, run, "../problems/{problem}.json", --parameters, "{angles}",
          --max-weight, "{weight}", --min-coeff, "{coeff}",
          --routing, "{routing}", --partitions, "{partitions}"]

arms:
  - {name: chosen, threads: 2, vars: {partitions: 16}}
  - {name: 1x2x4, threads: 2, vars: {partitions: 4}}
  - {name: 1x2x32, threads: 2, vars: {partitions: 32}}
  - {name: 1x2x128, threads: 2, vars: {partitions: 128}}
  - {name: 1x2x16 scatter, threads: 2, vars: {partitions: 16, routing: scatter}}
  - {name: 2x1x8, ranks: 2, threads: 1, vars: {partitions: 8}}
  - {name: 2x1x32, ranks: 2, threads: 1, vars: {partitions: 32}}

cells:
  - {name: kicked, vars: {problem: kicked-ising, angles: 0.7, weight: 10, coeff: 5e-5}}
  - {name: tilted, vars: {problem: tilted-ising, angles: "0.1,0.03,0.07", weight: none, coeff: 8e-6}}

same_work: [terms]
compare: [wall_seconds]

assert:
  - name: the chosen geometry is within 10% of the best
    gate: wall_seconds
    not_lower_by: 9.09%
    in_doubt: pass
