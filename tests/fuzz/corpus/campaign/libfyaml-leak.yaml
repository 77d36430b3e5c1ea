schema: evenarm.campaign/1
name: "a|b"
command: [x]
reps: 2
arms: [{''''''''''''''name: a, args: [1]}, {nam: eb, args: [2]}]
matrix: {n: [0, 1, 2, 1e3- {name: s, scaling: wall_seconds, overear}
