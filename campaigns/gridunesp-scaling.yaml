# Strong scaling of the engine on 1, 2, 4 and 8 nodes of 28 cores: a rank on every core, against
# four ranks of seven threads on each node.
#   evenarm submit campaigns/gridunesp-scaling.yaml --site gridunesp --out ~/scaling
schema: evenarm.campaign/1
name: gridunesp-scaling
reps: 6
timeout: 8m
time: 4h
correction: none
command: [evenarm-engine, run, problems/kicked-ising.json, --max-weight, "14", --min-coeff, "5e-5",
          --ops, "propagate,build_graph,energy",
          --partitions, "{threads}", --threads, "{threads}"]

# A routing applies to `propagate` only in the method `gates`.
arms:
  - {name: scatter, args: [--method, gates, --routing, scatter]}
  - {name: linear, args: [--method, gates, --routing, linear]}
  - {name: blocks, args: [--method, blocks, --routing, linear], baseline: linear}

matrix:
  split:
    - {name: mpi, ranks_per_node: 28, threads: 1}
    - {name: hybrid, ranks_per_node: 4, threads: 7}
  nodes: [1, 2, 4, 8]
cell_name: "{split}-{nodes}n"

same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds, build_graph_seconds, energy_seconds]

assert:
  - name: the work is the same on any number of nodes
    constant: linear.terms
  - name: per-rank memory falls
    falls: linear.graph_bytes / linear.world
    over: linear.world
  - name: every launch was pinned
    holds: scatter.pinned and linear.pinned and blocks.pinned

tables:
  - name: Strong scaling of propagate
    scaling: propagate_seconds
    over: cell.nodes
    by: cell.split
  - name: Strong scaling of build_graph
    scaling: build_graph_seconds
    over: cell.nodes
    by: cell.split
    memory: {name: graph per rank, value: graph_bytes / world}
  - name: Time by cell and operation
    matrix: [propagate_seconds, build_graph_seconds, energy_seconds]
