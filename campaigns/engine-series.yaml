# A time series against the run of its last step alone. The series may take 1.1 times as long.
schema: evenarm.campaign/1
name: engine-series
reps: 10
timeout: 10m
correction: none
arms:
  - name: last step
    command: evenarm-engine generate {model} --steps {steps} | evenarm-engine run - --threads 1
  - name: series
    command: >-
      evenarm-engine generate {model} --steps 1 |
      evenarm-engine run - --threads 1 --repeat {steps}
cells:
  - {name: hubbard, vars: {model: hubbard, steps: 29}}
  - {name: kicked, vars: {model: kicked-ising, steps: 20}}
  - {name: tilted, vars: {model: tilted-ising, steps: 21}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds]
