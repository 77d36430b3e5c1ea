schema: evenarm.campaign/1
name: f
reps: auto
max_time: 1:30
command: p "{v}" '{{x}}' $(a {v}) # c
ref: main
build: [make, "{v}"]
vars: &v {v: a b}
arms:
- {name: a, env: {<<: *v, A: "{rep}"}, args: x "y"}
- {name: b, null_control: yes}
- {name: c, binary: p, command: [q], baseline: [a, b], ranks: 2}
metrics: {m: {stdout: "([[:digit:]]{1,3})+", take: sum}, n: {file: f, pointer: /a}}
expect: {config: {k: "{arm}"}, values: [{pointer: /a, equals: 1}]}
same_work: [m, {metric: n, relative: 1%}]
