# As propagate.yaml, at weight 12. monoprop takes minutes for a launch; raise `reps` for a verdict.
schema: evenarm.campaign/1
name: peers-propagate-12
reps: 1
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
  - {name: kicked 12, vars: {problem: kicked-ising, weight: 12}}
same_work: [{metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes, peak_rss_bytes]
