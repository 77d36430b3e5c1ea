# Weak scaling of the engine on 1, 2, 4 and 8 ranks. The circuit stays the same, and each rank adds
# one Z to the observable, so far from the others that it brings as many terms as they do.
#   evenarm run campaigns/weak-scaling.yaml
#   evenarm submit campaigns/weak-scaling.yaml --site generic
# It needs a core for each rank. On a cluster, add `nodes` to the cells and raise `steps`.
schema: evenarm.campaign/1
name: weak-scaling
reps: 6
timeout: 5m
time: 30m
correction: none
vars: {steps: 14}
setup: >-
  evenarm-engine generate tilted-ising --lattice 16x32 --steps {steps} --observable {observable}
  > {out}/problem-{cell}.json
command: [evenarm-engine, run, "{out}/problem-{cell}.json"]
cleanup: rm -f {out}/problem-{cell}.json

# A routing applies only to the method `gates`.
arms:
  - {name: scatter, args: [--method, gates, --routing, scatter]}
  - {name: linear, args: [--method, gates, --routing, linear]}
  - {name: blocks, args: [--method, blocks], baseline: linear}

cells:
  - {name: x1, ranks: 1, vars: {observable: Z132}}
  - {name: x2, ranks: 2, vars: {observable: Z132 + Z140}}
  - {name: x4, ranks: 4, vars: {observable: Z132 + Z140 + Z148 + Z156}}
  - name: x8
    ranks: 8
    vars: {observable: Z132 + Z140 + Z148 + Z156 + Z388 + Z396 + Z404 + Z412}

same_work: [terms, {metric: expectation, absolute: 1e-10}]
compare: [propagate_seconds]

assert:
  - name: each rank has the same work
    constant: linear.terms / linear.world

tables:
  - name: Weak scaling of propagate
    scaling: propagate_seconds
    mode: weak
    over: cell.ranks
    memory: {name: operator per rank, value: operator_bytes / world}
