# As graph.yaml, on the two problems where monoprop takes minutes; raise `reps` for a verdict.
schema: evenarm.campaign/1
name: peers-graph-large
reps: 2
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
  - {name: kicked 10, vars: {problem: kicked-ising, weight: 10}}
  - {name: tilted, vars: {problem: tilted-ising, weight: none}}
metrics:
  first_slope: {file: "{result}", pointer: /gradient/0}
same_work: [{metric: energy, absolute: 1e-10}, {metric: first_slope, absolute: 1e-7}]
compare: [build_graph_seconds, energy_seconds, gradient_seconds, peak_rss_bytes]
