# What does a launch cost under evenarm, beside hyperfine? Each arm launches `true` 1,000 times and
# reports on it. Needs hyperfine. docs/performance/harness.md has the results.
schema: evenarm.campaign/1
name: launch-cost
reps: 20
warmup: 1
timeout: 60s
pin: observe # each tool places its own launches

arms:
  - name: hyperfine
    command: [hyperfine, -N, --runs, "1000", --style, none, --export-json, "{scratch}/report.json", "true"]
    vars: {median: results/0/median}
  - name: evenarm
    command: [evenarm, ab, --null, --reps, "500", --out, "{scratch}/run", --json, "{scratch}/report.json", "true"]
    vars: {median: comparisons/0/baseline_median}

metrics:
  reported_seconds: {file: "{scratch}/report.json", pointer: "/{median}"}
compare: [reported_seconds, wall_seconds]

assert:
  - {name: the time reported is at most 1.1 times hyperfine's, gate: reported_seconds, not_higher_by: 10%}
  - {name: the total is at most 1.6 times hyperfine's, gate: wall_seconds, not_higher_by: 60%}
