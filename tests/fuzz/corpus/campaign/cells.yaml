schema: evenarm.campaign/1
name: f
arms: [{name: a, command: "p {n} {ranks}"}]
cells: [{name: x, nodes: 2-4, ranks_per_node: 2, time: 2-12, memory: 1G, vars: {n: 1}}]
matrix:
  n: [1, 2]
  s: [{name: u, threads: 2}, {ranks: 4, env: {A: "{n}"}}]
sweep: {anchor: {n: 3, pin: numa}, vary: {n: [3, 4]}}
exclude: [{where: {n: [2], s: u}, reason: r}]
