# Under a load that drifts, how often does each tool call two identical commands different, and how
# often does it find a real 3% change? Each launch is one whole trial of one tool.
# It needs cc and hyperfine. docs/performance/drift.md has the query that turns it into rates.
schema: evenarm.campaign/1
name: drift
reps: 30
timeout: 120s
threads: 1 # the tool, the commands that it times and the load all share one CPU

setup: [cc, -O2, drift.c, -o, "{out}/drift"]
command: [sh, trial.sh, "{arm}", "{out}/drift", load, 60, 5000000, "{steps}", "{scratch}"]
arms: [{name: hyperfine}, {name: evenarm}, {name: evenarm-auto}]
cells:
  - {name: identical, vars: {steps: 5000000}}
  - {name: 3% slower, vars: {steps: 5160000}} # 3.2% more steps, as starting up takes no longer

metrics:
  call: {stdout: 'call (-?[01])'} # 1 for slower, -1 for faster, 0 for no claim
  summary_call: {stdout: 'summary (-?[01])', optional: true}
  ratio: {stdout: 'ratio ([-+0-9.eE]+)'}
  runs: {stdout: 'runs ([0-9]+)'}
compare: [wall_seconds]
tables:
  - name: The median trial
    values: [ratio, runs, wall_seconds]
