# What does collating cost, beside jansson merely parsing the same records? Each launch of `collate`
# starts without a database. It needs collate-bench, from the build's tests/ folder, on PATH.
schema: evenarm.campaign/1
name: collate-speed
reps: 6
timeout: 10m
correction: none
directory: "{out}"
setup: [collate-bench, write, ".input-{records}", "{records}"]
cleanup: [rm, -rf, ".input-{records}"]

arms:
  - name: parse
    command: [collate-bench, parse, ".input-{records}"]
  - name: collate
    prepare: [rm, -f, ".input-{records}/results.db"]
    command: [evenarm, collate, ".input-{records}"]

matrix:
  records: [10000, 100000]

assert:
  - name: within 2.5 times the parse
    gate: wall_seconds
    not_higher_by: 150%
  - name: under 300 MiB
    holds: collate.peak_rss_bytes < 300 MiB
  - name: the cost of a record does not grow
    constant: median(collate.user_seconds + collate.system_seconds) / cell.records
    within: 25%
