# Strong scaling of unmodified LAMMPS on 1, 2 and 3 nodes: its plain pair style against that of its
# OPT package. It needs lmp on PATH, which Debian's package lammps provides.
#   evenarm submit campaigns/lammps/scaling.yaml --site SITE --out results
schema: evenarm.campaign/1
name: lammps-scaling
reps: 8
timeout: 5m
vars: {size: 10, steps: 100}
command: [lmp, -in, in.liquid, -log, none, -nocite, -var, size, "{size}", -var, steps, "{steps}"]

arms:
  - {name: plain}
  - {name: opt, args: [-suffix, opt]}

ranks_per_node: 2
threads: 1
matrix:
  nodes: [1, 2, 3]
cell_name: "{nodes}n"

metrics:
  loop_seconds: {stdout: 'Loop time of ([0-9.e+-]+) on'}
  world: {stdout: 'Loop time of [^ ]+ on ([0-9]+) procs'}
  atoms: {stdout: 'steps with ([0-9]+) atoms'}
  energy: {stdout: 'final energy (-?[0-9.]+)'}

same_work: [atoms, {metric: energy, absolute: 1e-8}]
compare: [loop_seconds]

assert:
  - name: the ranks made one world
    holds: plain.world == cell.ranks and opt.world == cell.ranks
  - name: every launch was pinned
    holds: plain.pinned and opt.pinned
  - name: the system is the same on any number of nodes
    constant: plain.atoms

tables:
  - {name: Strong scaling, scaling: loop_seconds, over: cell.nodes}
