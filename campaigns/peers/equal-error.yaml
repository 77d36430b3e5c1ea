# `propagate` beside that of paulistrings-rs, which drops the small terms that evenarm keeps. The two
# values differ, so the comparison holds only if they are about equally far from the exact one. The
# lattice is small enough for a state vector, which gives 0.9355430277803637.
schema: evenarm.campaign/1
name: peers-equal-error
reps: 6
timeout: 10m
correction: none
setup: evenarm-engine generate tilted-ising --lattice 4x4 --steps 12 > {out}/tilted.json
arms:
  - name: paulistrings
    command: [python3, adaptor.py, paulistrings-rs, "{out}/tilted.json", --min-coeff, "1e-6"]
    identity: ["_paulistrings*.so"]
  - name: evenarm
    command: [evenarm-engine, run, "{out}/tilted.json", --min-coeff, "1e-6", --threads, "1"]
compare: [propagate_seconds, propagate_peak_bytes]
assert:
  - name: the errors are equal to within a fifth
    holds: >-
      abs(abs(evenarm.expectation - 0.9355430277803637) /
      abs(paulistrings.expectation - 0.9355430277803637) - 1) < 0.2
