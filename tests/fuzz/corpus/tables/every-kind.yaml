schema: evenarm.campaign/1
name: "a|b"
command: [x, "{n}", "{kind}"]
reps: 2
arms: [{name: a, args: [1]}, {name: b, args: [2]}]
matrix: {n: [0, 1, 2, 1e308], kind: [x, "<y>"]}
tables:
  - {name: v, values: [n, {name: r, value: wall_seconds / baseline.wall_seconds, as: ratio}], arms: b}
  - {name: l, ladder: [wall_seconds, {value: a.peak_rss_bytes, as: percent}], over: n, by: kind}
  - {name: s, scaling: wall_seconds, over: n, mode: weak, memory: peak_rss_bytes / n, note: hi}
  - {name: c, compare: wall_seconds}
  - {name: m, matrix: [peak_rss_bytes, wall_seconds]}
plots:
  - {name: p, scaling: 1 - wall_seconds, over: cell.n, axes: linear}
