# A replay on two threads, and on two ranks, against one. Every arm has a world of 16
# partitions, so that all replay the same graph.
schema: evenarm.campaign/1
name: graph-replay
reps: 6
timeout: 10m
correction: none
command: [evenarm-engine, run, "../problems/{model}.json", --max-weight, "{weight}",
          --ops, "energy,gradient", --threads, "{threads}", --partitions, "{partitions}", --quiet]
arms:
  - {name: one, vars: {partitions: 16}}
  - {name: two threads, threads: 2, vars: {partitions: 16}}
  - {name: two ranks, ranks: 2, vars: {partitions: 8}}
cells:
  - {name: hubbard, vars: {model: hubbard, weight: 6}}
  - {name: kicked 10, vars: {model: kicked-ising, weight: 10}}
  - {name: tilted, vars: {model: tilted-ising, weight: none}}
same_work: [terms, {metric: energy, absolute: 1e-10}]
compare: [energy_seconds, gradient_seconds]
