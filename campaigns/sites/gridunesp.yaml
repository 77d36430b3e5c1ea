# GridUnesp, São Paulo State University.
# NEVER RUN ON THE REAL SITE: check the modules and job-nanny's variables before relying on it.
schema: evenarm.site/1
name: gridunesp

# No partition is named, so jobs go to the site's default.
node: {cores: 28}
time: 30m
stages:
  build: {cores: 8}
  gates: {cores: 8}
  cell: {time: 4h, memory_per_cpu: 4G}
  report: {time: 15m}

# For Intel MPI: modules [intel/compilers, intel/mpi] and the launcher kind intelmpi.
modules: [openmpi/4.1.5]

# job-nanny copies INPUT from the campaign's folder to where the launch runs, and OUTPUT back.
# evenarm writes its own files straight to the run folder, so name only your program's, and keep
# the run folder out of both.
env:
  INPUT: "*"
  OUTPUT: "*.out"

launcher:
  kind: openmpi
  outside: [job-nanny]
