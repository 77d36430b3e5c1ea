# Eight ranks on two cores against two ranks, and their exchanges for each Trotter step. Run it on a
# machine with two cores, or under `taskset -c 0,1`.
schema: evenarm.campaign/1
name: blocks-shared-cores
reps: 6
timeout: 10m
correction: none
threads: 1
pin: observe
command: [evenarm-engine, run, "../problems/{problem}.json", --max-weight, "{weight}",
          --threads, "1", --quiet]
arms:
  - {name: two, ranks: 2}
  - {name: eight, ranks: 8}
cells:
  - {name: kicked 10, vars: {problem: kicked-ising, weight: 10, steps: 20}}
  - {name: tilted, vars: {problem: tilted-ising, weight: none, steps: 21}}
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds]
assert:
  - name: at most two exchanges for each step
    holds: eight.exchanges <= 2 * steps and two.exchanges <= 2 * steps
  - name: eight ranks take at most twice as long
    gate: propagate_seconds
    not_higher_by: 100%
