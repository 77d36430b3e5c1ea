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
    vars: {problem: kicked-ising, angle: 0.72, observable: Z80, weight: 10, coeff: 6e-5}
  - name: tilted
    vars: {problem: tilted-ising, angle: "0.09,0.04,0.06", observable: Z18, weight: none, coeff: 6e-6}

same_work: [terms]
compare: [wall_seconds]
correction: none

assert:
  - name: no geometry is shown to beat the chosen one by more than 10%
    gate: wall_seconds
    not_lower_by: 9.09%
    in_doubt: pass
