# Measures the geometry that `evenarm-engine plan --choose` picks for a node of two cores, which is
# the baseline, against others. Arms are named ranks x threads x partitions.
# docs/performance/planning.md has the results.
schema: evenarm.campaign/1
name: planning-geometry
reps: 6
timeout: 5m
vars: {routing: linear}
command: [evenarm-engine, run, "../problems/{problem}.json", --parameters, "{angle}",
          --observable, "{observable}", --max-weight, "{weight}", --min-coeff, "{coeff}",
          --routing, "{routing}", --partitions, "{partitions}"]

arms:
  - {name: 1x2x16, threads: 2, vars: {partitions: 16}}
  - {name: 1x2x8, threads: 2, vars: {partitions: 8}}
  - {name: 1x2x32, threads: 2, vars: {partitions: 32}}
  - {name: 1x2x64, threads: 2, vars: {partitions: 64}}
  - {name: 2x1x8, ranks: 2, threads: 1, vars: {partitions: 8}}
  - {name: scatter 1x2x16, threads: 2, vars: {partitions: 16, routing: scatter}}

cells:
  - name: kicked
    vars: {problem: kicked-ising, angle: 0.65, observable: Z41, weight: 11, coeff: 7e-5}
  - name: hubbard
    vars: {problem: hubbard, angle: 0.15, observable: m100 m101, weight: 8, coeff: 1.5e-4}

same_work: [terms]
compare: [wall_seconds]
correction: none

assert:
  - name: no geometry is shown to beat the chosen one by more than 10%
    gate: wall_seconds
    not_lower_by: 9.09%
    in_doubt: pass
