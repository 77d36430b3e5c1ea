# The x86 nodes of Deucalion, Minho Advanced Computing Center.
# NEVER RUN ON THE REAL SITE: try it with 'evenarm doctor --site deucalion' before relying on it.
#
# A home folder may hold only 25,000 files. Keep the campaign and the run folder under /projects,
# and export EVENARM_CACHE to put the builds there too.
schema: evenarm.site/1
name: deucalion

# An account is required: give your project's x86 account here, or export SBATCH_ACCOUNT.
# account: my-projectx
node: {cores: 128, memory: 242G}
partition: dev-x86
time: 30m
max_time: 4h
stages:
  build: {cores: 16}
  gates: {cores: 16}
  cell: {partition: normal-x86, time: 4h, max_time: 48h, max_nodes: 64, memory: all}
  report: {time: 15m}

# foss/2025b has an OpenMPI whose PMIx suits the site's Slurm. Build evenarm with the same modules.
# Do not put "module purge" in a setup: it empties MODULEPATH here.
modules: [foss/2025b, CMake]

launcher:
  kind: srun
  arguments: [--mpi=pmix]
