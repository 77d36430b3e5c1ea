# Do time and memory grow faster than the work? Work is the rows that gates had to read or write.
schema: evenarm.campaign/1
name: engine-growth
reps: 1
timeout: 30m
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "{weight}",
          --threads, "1", --memory-limit, 12GiB]
arms:
  - {name: engine}
matrix:
  weight: [8, 10, 12, 14]
tables:
  - name: Cost against work
    values:
      - expectation
      - row_visits
      - peak_terms
      - propagate_seconds
      - {name: time for a visit, value: propagate_seconds / row_visits, as: seconds}
      - peak_rss_bytes
      - {name: bytes for a term, value: propagate_peak_bytes / peak_terms, as: number}
