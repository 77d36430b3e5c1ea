# Two threads, and two ranks, against one. `beside a copy` shows what the machine allows: if a
# separate run on the other core slows one thread by 1.2, two cores can give about 2 / 1.2.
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
  - name: beside a copy
    threads: 2
    command: >-
      EVENARM_RESULT={scratch}/copy.json
      evenarm-engine run problems/{problem}.json --max-weight {weight} --threads 1 &
      evenarm-engine run problems/{problem}.json --max-weight {weight} --threads 1; wait
cells:
  - {name: hubbard, vars: {problem: hubbard, weight: 6}}
  - {name: kicked 10, vars: {problem: kicked-ising, weight: 10}}
  - {name: tilted, vars: {problem: tilted-ising, weight: none}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds]
