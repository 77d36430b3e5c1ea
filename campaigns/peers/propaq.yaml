# `propagate` beside propaq's, which truncates by the same rule, on one thread.
schema: evenarm.campaign/1
name: peers-propaq
reps: 6
timeout: 20m
correction: none
arms:
  - name: propaq
    command: [python3, adaptor.py, propaq, ../problems/tilted-ising.json]
    identity: ["_rust_core*.so"]
  - name: evenarm
    command: [evenarm-engine, run, ../problems/tilted-ising.json, --threads, "1"]
same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, peak_rss_bytes]
