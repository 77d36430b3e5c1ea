# monoprop's published 12 x 12 problem. propaq truncates by the same rule, so all three must give the
# published value. A peer takes minutes and gigabytes for a launch; raise `reps` for a verdict.
schema: evenarm.campaign/1
name: peers-tilted-12x12
reps: 1
timeout: 40m
correction: none
setup: >-
  evenarm-engine generate tilted-ising --lattice 12x12 --steps 28 --observable 'Z20 Z21'
  > {out}/tilted.json
command: [python3, adaptor.py, "{arm}", "{out}/tilted.json"]
arms:
  - {name: monoprop, identity: ["_core*.so"]}
  - {name: propaq, identity: ["_rust_core*.so"]}
  - name: evenarm
    baseline: [monoprop, propaq]
    command: [evenarm-engine, run, "{out}/tilted.json", --threads, "1"]
same_work: [{metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, peak_rss_bytes]
assert:
  - name: the value and the number of terms are the published ones
    holds: abs(evenarm.expectation - 0.9286933588139175) < 1e-10 and evenarm.terms == 33309328
