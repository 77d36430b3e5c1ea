# A replay on two threads, and on two ranks, against one.
schema: evenarm.campaign/1
name: graph-replay
reps: 6
timeout: 10m
correction: none
command: [evenarm-engine, run, "../problems/{model}.json", --max-weight, "{weight}",
          --ops, "energy,gradient", --threads, "{threads}", --quiet]
arms:
  - {name: one}
  - {name: two threads, threads: 2}
  - {name: two ranks, ranks: 2}
cells:
  - {name: hubbard, vars: {model: hubbard, weight: 6}}
  - {name: kicked 10, vars: {model: kicked-ising, weight: 10}}
  - {name: tilted, vars: {model: tilted-ising, weight: none}}
same_work: [terms, {metric: energy, absolute: 1e-10}]
compare: [energy_seconds, gradient_seconds]
