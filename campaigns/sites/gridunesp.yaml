# GridUnesp, São Paulo State University.
# NEVER RUN ON THE REAL SITE: try it with 'evenarm doctor --site gridunesp' before relying on it.
schema: evenarm.site/1
name: gridunesp

# A node has 28 cores and 56 hardware threads. Two cores are reserved for the system, so a cell that
# uses more than 26 puts two threads on some cores, and its launches warn of that.
node: {cores: 28}

# No partition is named, so jobs go to the default one, "short". For longer cells, name "medium" or
# "long" and raise max_time.
max_time: 24h
time: 30m
stages:
  build: {cores: 8}
  gates: {cores: 8}
  cell: {time: 4h, memory_per_cpu: 4G}
  report: {time: 15m}

# job-nanny comes from the module gridunesp, which only a login shell loads by itself.
# For Intel MPI: modules [gridunesp, intel/compilers, intel/mpi] and the launcher kind intelmpi.
modules: [gridunesp, openmpi/4.1.5]

# job-nanny requires INPUT and OUTPUT, and copies what they name around each launch. Ranks run in
# the campaign's folder and would never use the copy, so nothing is named.
env:
  INPUT: /dev/null
  OUTPUT: /dev/null

launcher:
  kind: openmpi
  outside: [job-nanny]
