# Wave 2 of the graph-memory study at full size: keep records for occupied slots only.
# The arms are two builds of this checkout's HEAD. It needs up to four 128-core nodes:
#   evenarm submit campaigns/study-wave-2.yaml --site deucalion --out ~/wave-2
schema: evenarm.campaign/1
name: study-wave-2
reps: 6
timeout: 15m
time: 4h
correction: none

repository: ..
ref: HEAD
build: >-
  cmake -S . -B build -DEVENARM_TESTS=OFF -DEVENARM_DEFAULT_LAYOUT={arm} &&
  cmake --build build --target evenarm-engine --parallel 8
test: [build/bin/evenarm-engine, run, campaigns/problems/kicked-ising.json, --max-weight, "6",
       --ops, "build_graph,energy,gradient", --partitions, "8", --check-symmetry]
arms:
  - {name: dense}
  - {name: sparse}

command: ["{tree}/build/bin/evenarm-engine", run, problems/kicked-ising.json,
          --max-weight, "{weight}", --min-coeff, "5e-5", --ops, "build_graph,energy,gradient",
          --no-prune, --routing, scatter, --partitions, "{threads}", --threads, "{threads}"]
expect:
  config: {layout: "{arm}"}

matrix:
  weight: [12, 14]
  split:                    # ranks x partitions on each node, with a thread for each partition
    - {name: 1x16, ranks_per_node: 1, threads: 16}
    - {name: 8x2, ranks_per_node: 8, threads: 2}
    - {name: 1x128, ranks_per_node: 1, threads: 128}
    - {name: 8x16, ranks_per_node: 8, threads: 16}
  nodes: [1, 2, 4]
cell_name: "c{weight}-{split}-{nodes}n"

same_work: [terms, endpoints, {metric: energy, absolute: 1e-10}]
compare: [graph_bytes, build_graph_seconds, energy_seconds, gradient_seconds]
exact: [graph_bytes]

assert:
  - name: drop is slots freed less core growth
    holds: >-
      dense.graph_bytes - sparse.graph_bytes ==
      (dense.slot_record_bytes - sparse.slot_record_bytes) -
      (sparse.layer_core_bytes - dense.layer_core_bytes)
  - name: per-rank memory falls
    falls: sparse.graph_bytes / sparse.world
    over: sparse.world
    by: cell.weight
  - name: occupied slots agree and are at most the endpoints
    holds: dense.occupied_slots == sparse.occupied_slots and sparse.occupied_slots <= sparse.endpoints
  - name: traffic does not depend on the world
    constant: sparse.endpoints
    by: cell.weight
  - name: dense memory depends on the world alone
    constant: dense.graph_bytes
    by: [cell.weight, dense.world]
  - name: sparse memory depends on the world alone
    constant: sparse.graph_bytes
    by: [cell.weight, sparse.world]
  - name: the arms are different binaries
    holds: dense.identity != sparse.identity
  - name: every launch was pinned
    holds: dense.pinned and sparse.pinned

tables:
  - name: Graph memory per rank
    ladder:
      - graph_bytes / world
      - {name: payload alone, value: sparse.payload_bytes / sparse.world}
      - {name: slots occupied, value: sparse.occupied_slots / sparse.slots, as: percent}
    over: {name: P, value: world}
    by: cell.weight
  - name: Graph memory of the job, before and after
    compare: graph_bytes
  - name: Metadata against payload
    ladder: {value: (graph_bytes - payload_bytes) / payload_bytes, as: ratio}
    over: {name: P, value: world}
    by: cell.weight
  - name: Time by cell and operation
    matrix: [build_graph_seconds, energy_seconds, gradient_seconds]
  - name: Transient memory of the worst rank
    values:
      - {name: build_graph, value: build_graph_peak_bytes}
      - {name: energy, value: energy_peak_bytes}
      - {name: gradient, value: gradient_peak_bytes}
      - {name: kernel's peak, value: peak_rss_bytes}
