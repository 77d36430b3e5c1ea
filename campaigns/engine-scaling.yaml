# Two threads, and two ranks, against one.
schema: evenarm.campaign/1
name: engine-scaling
reps: 6
timeout: 10m
correction: none
command: [evenarm-engine, run, "problems/{problem}.json", --max-weight, "{weight}",
          --threads, "{threads}"]
arms:
  - {name: one}
  - {name: two threads, threads: 2}
  - {name: two ranks, ranks: 2}
cells:
  - {name: hubbard, vars: {problem: hubbard, weight: 6}}
  - {name: kicked 10, vars: {problem: kicked-ising, weight: 10}}
  - {name: tilted, vars: {problem: tilted-ising, weight: none}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds]
