# The study's largest cell, weight 14 at P = 512, on two cores, with `scatter` against `linear`.
# One rep is enough for the assertions, though not for a verdict between the two.
schema: evenarm.campaign/1
name: largest-cell
reps: 1
timeout: 30m
threads: 2
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "14",
          --ops, "build_graph,energy,gradient", --routing, "{arm}", --partitions, "{partitions}",
          --threads, "{threads}", --memory-limit, 12GiB]
arms:
  - {name: scatter}
  - {name: linear}
matrix:
  partitions: [512, 256, 128]
metrics:
  slope: {file: "{result}", pointer: /gradient/0} # a NaN would be null, and refused
same_work: [terms, endpoints, {metric: slope, absolute: 1e-7}]
compare: [graph_bytes]
exact: [graph_bytes]
assert:
  - name: the value is the reference
    holds: abs(energy - 0.16444222401977068) < 1e-10
  - name: it fits in 12 GiB
    holds: peak_rss_bytes <= 12 * 1073741824
  - name: the linear graph takes at most 1 GiB
    holds: linear.graph_bytes <= 1073741824
  - name: per-rank memory falls
    falls: linear.graph_bytes / linear.world
    over: linear.world
tables:
  - name: Graph memory per rank
    ladder: graph_bytes / world
    over: {name: P, value: world}
  - name: One launch
    values: [graph_bytes, peak_rss_bytes, build_graph_seconds, energy_seconds, gradient_seconds, slope]
