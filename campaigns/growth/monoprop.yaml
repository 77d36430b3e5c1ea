# The defect of the study, found in unmodified wheels: monoprop 0.8.0 keeps records for every pair
# of partitions in every layer, and 0.9.2 does not. It installs both from PyPI into the run folder.
#   evenarm run campaigns/growth/monoprop.yaml --html monoprop.html
schema: evenarm.campaign/1
name: monoprop-growth
reps: 1
timeout: 10m
heap: true
compare: []

setup: >-
  evenarm-engine generate kicked-ising --steps 4 --max-weight 5 > {out}/problem.json &&
  (test -d {out}/{arm} || python3 -m pip install --quiet --target {out}/{arm} monoprop=={version})
env: {PYTHONPATH: "{out}/{arm}"}
command: [python3, ../peers/adaptor.py, monoprop, "{out}/problem.json", --ops, build_graph,
          --threads, "{partitions}"]
identity: ["_core*.so"]
arms:
  - {name: old, vars: {version: 0.8.0}}
  - {name: new, vars: {version: 0.9.2}}
matrix: {partitions: [2, 4, 8, 16]}

assert:
  - name: 0.9.2 needs under 4 MiB for each of 4,096 partitions
    growth: total_sites
    over: cell.partitions
    at_most: 4 MiB
    arms: new
  - name: 0.8.0 needs under 4 MiB for each of 4,096 partitions
    growth: total_sites
    over: cell.partitions
    at_most: 4 MiB
    arms: old
waivers:
  - assertion: 0.8.0 needs under 4 MiB for each of 4,096 partitions
    reason: this is the defect
