# `propagate` beside monoprop's, on one thread, with equal values. Run the campaigns of this folder
# in a virtual environment that has requirements.txt; docs/performance/engine.md has the figures.
schema: evenarm.campaign/1
name: peers-propagate
reps: 6
timeout: 20m
correction: none
arms:
  - name: monoprop
    command: [python3, adaptor.py, monoprop, "../problems/{problem}.json", --max-weight, "{weight}"]
    identity: ["_core*.so"]
  - name: evenarm
    command: [evenarm-engine, run, "../problems/{problem}.json", --max-weight, "{weight}",
              --threads, "1"]
cells:
  - {name: hubbard, vars: {problem: hubbard, weight: 6}}
  - {name: kicked 10, vars: {problem: kicked-ising, weight: 10}}
  - {name: tilted, vars: {problem: tilted-ising, weight: none}}
same_work: [{metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes, peak_rss_bytes]
