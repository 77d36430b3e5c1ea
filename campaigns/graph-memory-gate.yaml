# The short form of graph-memory.yaml that CI runs. Bytes repeat exactly, so two reps are enough.
schema: evenarm.campaign/1
name: graph-memory-gate
reps: 2
timeout: 300s
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "8", --min-coeff, "5e-5",
          --ops, "build_graph,energy", --no-prune, --routing, scatter,
          --layout, "{layout}", --partitions, "{partitions}", --threads, "1"]

arms:
  - {name: dense, vars: {layout: dense}}
  - {name: sparse, vars: {layout: sparse}}

cells:
  - {name: 2x2, ranks: 2, vars: {partitions: 2}}
  - {name: 2x8, ranks: 2, vars: {partitions: 8}}
  - {name: 1x16, ranks: 1, vars: {partitions: 16}}
  - {name: 2x16, ranks: 2, vars: {partitions: 16}}
  - {name: 2x32, ranks: 2, vars: {partitions: 32}}

same_work: [terms, endpoints, {metric: energy, absolute: 1e-10}]
compare: [graph_bytes]
exact: [graph_bytes]

assert:
  - name: drop is slots freed less core growth
    holds: >-
      dense.graph_bytes - sparse.graph_bytes ==
      (dense.slot_record_bytes - sparse.slot_record_bytes) -
      (sparse.layer_core_bytes - dense.layer_core_bytes)
  - {name: memory depends on the world alone, constant: sparse.graph_bytes, by: sparse.world}
  - name: per-rank memory falls
    falls: sparse.graph_bytes / sparse.world
    over: sparse.world

tables:
  - name: Graph memory per rank
    ladder: graph_bytes / world
    over: {name: P, value: world}
