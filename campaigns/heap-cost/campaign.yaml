# How much does the heap ledger's library slow a program, beside heaptrack? Here the library is in a
# timed launch, where `heap: true` never puts it. Neither tool looks up symbols here, which both can
# do after the program has ended. Needs cc, lmp and heaptrack.
#   evenarm run campaigns/heap-cost/campaign.yaml
schema: evenarm.campaign/1
name: heap-cost
reps: 8
timeout: 120s
correction: none

setup: [cc, -O2, allocate.c, -o, "{out}/allocate"]
command: [sh, under.sh, "{arm}", "{cell}", "{out}", "{scratch}"]
arms: [{name: plain}, {name: ledger}, {name: heaptrack}]
cells: [{name: lammps}, {name: loop}]

compare: [wall_seconds]
assert:
  - {name: LAMMPS takes at most 1.3 times as long, gate: wall_seconds, not_higher_by: 30%, arms: ledger, cells: lammps}
  - {name: the loop takes at most 5 times as long, gate: wall_seconds, not_higher_by: 400%, arms: ledger, cells: loop}
