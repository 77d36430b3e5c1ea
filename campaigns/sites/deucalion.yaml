# The x86 nodes of Deucalion, Minho Advanced Computing Center.
# NEVER RUN ON THE REAL SITE: check the partitions and the modules before relying on it.
schema: evenarm.site/1
name: deucalion

# Give your project's x86 account here, or export SBATCH_ACCOUNT.
# account: my-project
node: {cores: 128, memory: 242G}
partition: dev-x86
time: 30m
stages:
  build: {cores: 16}
  gates: {cores: 16}
  cell: {partition: normal-x86, time: 4h, max_time: 48h, memory: all}
  report: {time: 15m}

# Without a version, each is the site's default. Name the versions that evenarm was built with.
modules: [OpenMPI, CMake]

launcher:
  kind: srun
  arguments: [--mpi=pmix]
