# Does the graph's memory per rank fall as the world grows? Three layouts of the same graph of the
# 127-qubit kicked-Ising circuit, over worlds of P = ranks x partitions. docs/study.md explains it.
schema: evenarm.campaign/1
name: graph-memory
reps: 6
timeout: 120s
correction: none
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "8", --min-coeff, "5e-5",
          --ops, "build_graph,energy,gradient", --no-prune, --routing, scatter,
          --layout, "{layout}", --partitions, "{partitions}", --threads, "1"]

arms:
  - {name: retained, vars: {layout: retained}}
  - {name: dense, vars: {layout: dense}}
  - {name: sparse, vars: {layout: sparse}, baseline: [dense, retained]}

cells:
  - {name: 2x2, ranks: 2, vars: {partitions: 2}}
  - {name: 2x4, ranks: 2, vars: {partitions: 4}}
  - {name: 2x8, ranks: 2, vars: {partitions: 8}}
  - {name: 1x16, ranks: 1, vars: {partitions: 16}}
  - {name: 2x16, ranks: 2, vars: {partitions: 16}}
  - {name: 2x32, ranks: 2, vars: {partitions: 32}}

same_work: [terms, endpoints, {metric: energy, absolute: 1e-10}]
compare: [graph_bytes, build_graph_seconds, energy_seconds, gradient_seconds]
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
  - name: occupied slots agree and are at most the endpoints
    holds: >-
      retained.occupied_slots == dense.occupied_slots and
      dense.occupied_slots == sparse.occupied_slots and sparse.occupied_slots <= sparse.endpoints
  - name: traffic does not depend on the world
    constant: sparse.endpoints
  - {name: retained memory depends on the world alone, constant: retained.graph_bytes, by: retained.world}
  - {name: dense memory depends on the world alone, constant: dense.graph_bytes, by: dense.world}
  - {name: sparse memory depends on the world alone, constant: sparse.graph_bytes, by: sparse.world}
  - name: per-rank memory falls
    falls: sparse.graph_bytes / sparse.world
    over: sparse.world
  # These arms differ by an argument, so here it is one binary that must run in every launch.
  - name: the arms ran one known binary
    holds: retained.identity == dense.identity and dense.identity == sparse.identity
  - name: every launch was pinned
    holds: retained.pinned and dense.pinned and sparse.pinned

tables:
  - name: Graph memory per rank
    ladder:
      - graph_bytes / world
      - {name: payload alone, value: sparse.payload_bytes / sparse.world}
      - {name: slots occupied, value: sparse.occupied_slots / sparse.slots, as: percent}
    over: {name: P, value: world}
  - name: Graph memory of the job, before and after
    compare: graph_bytes
  - name: Metadata against payload
    ladder: {value: (graph_bytes - payload_bytes) / payload_bytes, as: ratio}
    over: {name: P, value: world}
  - name: Time by cell and operation
    matrix: [build_graph_seconds, energy_seconds, gradient_seconds]
  - name: Transient memory of the worst rank
    note: The engine's own count of bytes for each operation, beside the kernel's peak.
    values:
      - {name: build_graph, value: build_graph_peak_bytes}
      - {name: energy, value: energy_peak_bytes}
      - {name: gradient, value: gradient_peak_bytes}
      - {name: kernel's peak, value: peak_rss_bytes}
