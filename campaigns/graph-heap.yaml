# Does the heap ledger, from outside, agree with the engine's own count of its graph? It repeats the
# identity of graph-memory.yaml with allocation sites in place of the engine's metrics.
schema: evenarm.campaign/1
name: graph-heap
reps: 2
timeout: 120s
heap: true
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "6", --min-coeff, "5e-5",
          --ops, "build_graph,gradient", --no-prune, --routing, scatter,
          --layout, "{arm}", --partitions, "{partitions}", --threads, "1"]
arms: [{name: dense}, {name: sparse}]
ranks: 2
matrix: {partitions: [4, 8, 16, 32]}
compare: [graph_bytes]
exact: [graph_bytes]

# resize_shard() gives each array of a finished graph its exact size, on a line of its own. Without
# pruning, the sources have that size already from pruner_finish(), which so remains their site.
assert:
  - name: the ledger agrees with the engine, to the byte
    holds: total_site_most_bytes.resize_shard + total_site_most_bytes.pruner_finish == graph_bytes
  - name: drop is slots freed less core growth
    holds: >-
      dense.total_site_most_bytes.resize_shard - sparse.total_site_most_bytes.resize_shard ==
      (dense.slot_record_bytes - sparse.slot_record_bytes) -
      (sparse.layer_core_bytes - dense.layer_core_bytes)
  - name: the peak drops by the sites freed less the sites grown
    holds: >-
      dense.total_heap_peak_bytes - sparse.total_heap_peak_bytes ==
      sparse.sites_freed_bytes - sparse.sites_grown_bytes
  - name: the dense graph rises for each partition
    rises: dense.total_site_most_bytes.resize_shard / dense.world
    over: dense.world
  - name: the sparse graph falls for each partition
    falls: sparse.total_site_most_bytes.resize_shard / sparse.world
    over: sparse.world

tables:
  - name: The graph, from inside and from outside
    values:
      - {name: engine, value: graph_bytes}
      - {name: ledger, value: total_site_most_bytes.resize_shard + total_site_most_bytes.pruner_finish}
      - {name: slot records, value: slot_record_bytes}
      - {name: whole heap, value: total_heap_peak_bytes}
