# All three propagators on five kicked-Ising steps. pauli-prop truncates by another rule, so the
# work is equal only here, where the limit removes nothing but rounding noise.
schema: evenarm.campaign/1
name: peers-exact
reps: 6
timeout: 10m
correction: none
setup: >-
  evenarm-engine generate kicked-ising --steps 5 --x-angle 0.7 --max-weight none --min-coeff 1e-13
  > {out}/five-steps.json
command: [python3, adaptor.py, "{arm}", "{out}/five-steps.json"]
arms:
  - {name: monoprop, identity: ["_core*.so"]}
  - {name: pauli-prop, identity: ["*/pauli_prop/*.so"]}
  - name: evenarm
    baseline: [monoprop, pauli-prop]
    command: [evenarm-engine, run, "{out}/five-steps.json", --threads, "1"]
same_work: [{metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, propagate_peak_bytes]
assert:
  - name: pauli-prop ends with the same terms
    holds: evenarm.terms == "pauli-prop".terms
