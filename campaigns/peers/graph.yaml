# The graph's operations beside monoprop's, on one thread: as it comes, and with its own pruning.
schema: evenarm.campaign/1
name: peers-graph
reps: 6
timeout: 20m
correction: none
command: [python3, adaptor.py, monoprop, "../problems/{problem}.json", --max-weight, "{weight}",
          --ops, "build_graph,energy,gradient"]
arms:
  - {name: monoprop, identity: ["_core*.so"]}
  - {name: pared, identity: ["_core*.so"], args: [--pare]}
  - name: evenarm
    baseline: [monoprop, pared]
    command: [evenarm-engine, run, "../problems/{problem}.json", --max-weight, "{weight}",
              --ops, "build_graph,energy,gradient", --threads, "1"]
cells:
  - {name: hubbard, vars: {problem: hubbard, weight: 6}}
metrics:
  first_slope: {file: "{result}", pointer: /gradient/0}
same_work: [{metric: energy, absolute: 1e-10}, {metric: first_slope, absolute: 1e-7}]
compare: [build_graph_seconds, energy_seconds, gradient_seconds, peak_rss_bytes]
