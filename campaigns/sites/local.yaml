# The three nodes that the local-slurm script starts on one machine. The tests run on this site.
schema: evenarm.site/1
name: local
node: {cores: 4, memory: 2G, gpus: 2}
partition: debug
max_nodes: 3
time: 20m
max_time: 1h
launcher:
  kind: srun
  arguments: [--mpi=pmix]
