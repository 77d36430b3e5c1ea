# The study's identities on one, two and three nodes, at a size that takes a second a launch.
schema: evenarm.campaign/1
name: engine-on-slurm
reps: 1
timeout: 100s
command: [evenarm-engine, run, ising.json, --ops, "build_graph,energy",
          --no-prune, --routing, scatter, --layout, "{arm}", --partitions, "{partitions}",
          --threads, "1"]
# OpenMPI leaks in plug-ins that it has unloaded by then, which no suppression can name.
env: {LSAN_OPTIONS: detect_leaks=0}
arms: [{name: retained}, {name: dense}, {name: sparse}]
cells:
  - {name: 1n, nodes: 1, ranks: 1, vars: {partitions: 4}}
  - {name: 2n, nodes: 2, ranks: 4, vars: {partitions: 1}}
  - {name: 3n, nodes: 3, ranks: 3, vars: {partitions: 2}}
same_work: [terms, endpoints, {metric: energy, absolute: 1e-10}]
compare: [graph_bytes]
exact: [graph_bytes]
assert:
  - name: retained to dense saves a per slot and b per layer core
    holds: >-
      retained.graph_bytes - dense.graph_bytes ==
      (retained.slot_record_width_bytes + retained.slot_layout_width_bytes
       - dense.slot_record_width_bytes - dense.slot_layout_width_bytes) * dense.slots +
      (retained.layer_core_width_bytes - dense.layer_core_width_bytes) * dense.layer_cores
  - name: drop is slots freed less core growth
    holds: >-
      dense.graph_bytes - sparse.graph_bytes ==
      (dense.slot_record_bytes - sparse.slot_record_bytes) -
      (sparse.layer_core_bytes - dense.layer_core_bytes)
  - name: the ranks made one world
    holds: sparse.world == cell.ranks * cell.partitions
  - {name: traffic does not depend on the world, constant: sparse.endpoints}
  - {name: memory depends on the world alone, constant: sparse.graph_bytes, by: sparse.world}
  - {name: per-rank memory falls, falls: sparse.graph_bytes / sparse.world, over: sparse.world}
tables:
  - {name: Strong scaling, scaling: build_graph_seconds, over: cell.nodes}
