schema: evenarm.site/1
name: all
node: {cores: 28, memory: 128G}
account: 'a "b"'
qos: long
max_nodes: 8
max_time: 2-12
max_queued_jobs: 4
time_margin: 90s
scratch: /local
sbatch: ["#SBATCH --constraint=ib", -A x]
stages:
  build: {cores: 8, time: "4:00", memory: all, partition: ""}
  cell: {memory_per_cpu: 4G}
setup: [module purge]
modules: gcc openmpi
env: {INPUT: "*"}
launcher: {kind: mpich, program: mpiexec, arguments: -v, outside: [nanny], inside: nice -n 5}
