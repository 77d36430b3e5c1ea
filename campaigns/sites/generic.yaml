# Any Slurm cluster, on its default account and partition. Copy it and fill in what you know:
# the more it says, the more cells are refused before they wait in the queue.
# 'evenarm doctor --site FILE' tries it, and says what to add.
schema: evenarm.site/1
name: generic

# account: my-project
# partition: compute
# node: {cores: 64, memory: 240G, gpus: 4}
# max_nodes: 16
# max_time: 2d
# max_queued_jobs: 50
# sbatch: [--hint=nomultithread]

time: 30m
stages:
  build: {cores: 4}
  gates: {cores: 4}
  cell: {time: 1h}          # unless the campaign gives a time
  report: {time: 15m}

# setup: [source ~/venv/bin/activate]
# modules: [gcc, openmpi]
# env: {UCX_TLS: "rc,sm"}

launcher:
  kind: srun                # or openmpi, intelmpi, mpich
  arguments: [--mpi=pmix]   # 'srun --mpi=list' shows what your Slurm has
