# Two releases of monoprop's wheel under one unmodified pytest-benchmark suite. Both arms start the
# same Python, so what tells them apart is the compiled code that it loads.
# It needs python3-venv and pip's package index. docs/metrics.md explains the keys.
schema: evenarm.campaign/1
name: python-extension
reps: 8
timeout: 120s

setup: [sh, install.sh, "{out}/venv-{arm}", "{version}"]
cleanup: [rm, -rf, "{out}/venv-{arm}"]
command: ["{out}/venv-{arm}/bin/python", -B, -m, pytest, -q, -p, "no:cacheprovider",
          bench_kicked_ising.py, "--benchmark-json={scratch}/time-{arm}.json"]
env:
  BENCH_LABEL: "{arm}"
  BENCH_RESULTS: "{scratch}"
  BENCH_WEIGHT: "{weight}"
  monoprop_NUM_THREADS: "1"
  monoprop_PARTITIONS: "1"
identity: ["_core*.so"]
pin: observe # monoprop pins its own threads

arms:
  - {name: old, vars: {version: "0.9.1"}}
  - {name: new, vars: {version: "0.9.2"}}
cells:
  - {name: weight 5, vars: {weight: 5}}

metrics:
  propagate_seconds: {pytest_benchmark: "{scratch}/time-{arm}.json", benchmark: test_propagate}
  energy_seconds: {pytest_benchmark: "{scratch}/time-{arm}.json", benchmark: test_energy}
  terms: {file: "{scratch}/{arm}.json", pointer: /propagate/terms}
  energy: {file: "{scratch}/{arm}.json", pointer: /energy/value}
expect:
  values:
    - {file: "{scratch}/{arm}.json", pointer: /version, equals: "{version}"}
    - {file: "{scratch}/{arm}.json", pointer: /weight, equals: "{weight}"}

same_work: [terms, {metric: energy, absolute: 1e-10}]
compare: [propagate_seconds, energy_seconds, peak_rss_bytes]
assert:
  - name: the arms loaded different compiled code
    holds: old.identity != new.identity
