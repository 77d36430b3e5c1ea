# How the planner's errors spread over problems drawn at random, each with min_coeff lowered until
# the prediction was a few seconds. They were drawn after the model and its coefficients were fixed,
# so draw new ones if you tune the planner on them. docs/performance/planning.md has the results.
schema: evenarm.campaign/1
name: planning-spread
reps: 2
timeout: 10m
threads: 1
vars: {ops: "propagate,energy,gradient", layout: sparse, routing: linear, partitions: 16}
command: >-
  evenarm-engine generate {model} --lattice {lattice} --steps {steps} |
  evenarm-engine run - --parameters {angles} --observable {observable}
  --max-weight {weight} --min-coeff {coeff}
  --ops {ops} --layout {layout} --routing {routing} --partitions {partitions}
predictor: >-
  evenarm-engine generate {model} --lattice {lattice} --steps {steps} |
  evenarm-engine plan - --parameters {angles} --observable {observable}
  --max-weight {weight} --min-coeff {coeff}
  --ops {ops} --layout {layout} --routing {routing} --partitions {partitions}
  --ranks {ranks} --threads {threads}
arms:
  - {name: engine}

cells:
  - name: kicked-plain
    vars: {model: kicked-ising, lattice: 9x9, steps: 18, angles: 1.06,
           weight: 11, observable: Z37 + X28, coeff: 5e-6}
  - name: kicked-large
    vars: {model: kicked-ising, lattice: 5x12, steps: 12, angles: 0.58,
           weight: 12, observable: Z16 + X7, coeff: 7e-5}
  - name: kicked-propagate
    vars: {model: kicked-ising, lattice: 9x9, steps: 16, angles: 1.04,
           weight: 12, observable: Z43 + X34, ops: propagate, coeff: 1e-5}
  - name: kicked-threads
    threads: 2
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 13, angles: 0.94,
           weight: 12, observable: Z49, partitions: 32, coeff: 1e-4}
  - name: kicked-ranks
    ranks: 2
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 16, angles: 0.97,
           weight: 15, observable: Z83, partitions: 8, coeff: 2e-4}
  - name: kicked-wide
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 21, angles: 0.50,
           weight: 11, observable: Z68, routing: scatter, partitions: 128, coeff: 3e-5}
  - name: tilted-plain
    vars: {model: tilted-ising, lattice: 9x9, steps: 21, angles: "0.40,0.13,0.27",
           weight: none, observable: Z38, coeff: 3e-4}
  - name: tilted-large
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 26, angles: "0.43,0.07,0.17",
           weight: none, observable: Z42 + X33, coeff: 7e-5}
  - name: tilted-propagate
    vars: {model: tilted-ising, lattice: 5x12, steps: 20, angles: "0.29,0.09,0.20",
           weight: none, observable: Z31, ops: propagate, coeff: 1e-4}
  - name: tilted-threads
    threads: 2
    vars: {model: tilted-ising, lattice: 5x12, steps: 17, angles: "0.17,0.12,0.13",
           weight: 10, observable: Z41 Z42, partitions: 32, coeff: 7e-5}
  - name: tilted-ranks
    ranks: 2
    vars: {model: tilted-ising, lattice: 5x12, steps: 26, angles: "0.10,0.03,0.20",
           weight: 10, observable: Z29 + X20, partitions: 8, coeff: 2e-4}
  - name: tilted-wide
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 25, angles: "0.41,0.16,0.14",
           weight: none, observable: Z83, routing: scatter, partitions: 128, coeff: 7e-5}
  - name: hubbard-plain
    vars: {model: hubbard, lattice: 3x8, steps: 11, angles: 0.14,
           weight: 6, observable: m32 m33, coeff: 3e-5}
  - name: hubbard-large
    vars: {model: hubbard, lattice: 3x8, steps: 19, angles: 0.12,
           weight: 10, observable: m44 m45, coeff: 1e-4}
  - name: hubbard-propagate
    vars: {model: hubbard, lattice: 40, steps: 14, angles: 0.17,
           weight: 6, observable: m44 m45, ops: propagate, coeff: 5e-6}
  - name: hubbard-threads
    threads: 2
    vars: {model: hubbard, lattice: 4x6, steps: 23, angles: 0.12,
           weight: 10, observable: m60 m61, partitions: 32, coeff: 1.4e-4}
  - name: hubbard-ranks
    ranks: 2
    vars: {model: hubbard, lattice: 24, steps: 24, angles: 0.18,
           weight: 6, observable: m52 m53, partitions: 8, coeff: 1.4e-4}
  - name: hubbard-wide
    vars: {model: hubbard, lattice: 24, steps: 12, angles: 0.11,
           weight: 10, observable: m40 m41, routing: scatter, partitions: 160, coeff: 1e-5}

assert:
  - name: peak memory is within 25%
    holds: abs(predicted.peak_rss_bytes / peak_rss_bytes - 1) <= 0.25
  - name: no peak is above its range
    holds: >-
      peak_rss_bytes <= predicted_high.peak_rss_bytes and
      propagate_peak_bytes <= predicted_high.propagate_peak_bytes
  - name: no peak of the graph is above its range
    when: &graph ops != "propagate"
    holds: >-
      build_graph_peak_bytes <= predicted_high.build_graph_peak_bytes and
      energy_peak_bytes <= predicted_high.energy_peak_bytes and
      gradient_peak_bytes <= predicted_high.gradient_peak_bytes
  - name: time is within a factor of 2
    holds: wall_seconds <= 2 * predicted.wall_seconds and predicted.wall_seconds <= 2 * wall_seconds
  - name: so is that of propagate
    holds: >-
      median(propagate_seconds) <= 2 * predicted.propagate_seconds and
      predicted.propagate_seconds <= 2 * median(propagate_seconds)
  - name: so is that of build_graph
    when: *graph
    holds: >-
      median(build_graph_seconds) <= 2 * predicted.build_graph_seconds and
      predicted.build_graph_seconds <= 2 * median(build_graph_seconds)
  - name: so is that of energy
    when: *graph
    holds: >-
      median(energy_seconds) <= 2 * predicted.energy_seconds and
      predicted.energy_seconds <= 2 * median(energy_seconds)
  - name: so is that of gradient
    when: *graph
    holds: >-
      median(gradient_seconds) <= 2 * predicted.gradient_seconds and
      predicted.gradient_seconds <= 2 * median(gradient_seconds)
  - name: planning costs at most a fifth
    holds: predicted.planning_seconds <= wall_seconds / 5

tables:
  - name: Predicted over measured
    values:
      - {name: run, value: wall_seconds}
      - {name: peak, value: peak_rss_bytes}
      - {name: peak ratio, value: predicted.peak_rss_bytes / peak_rss_bytes}
      - {name: high end, value: predicted_high.peak_rss_bytes / peak_rss_bytes}
      - {name: time ratio, value: predicted.wall_seconds / wall_seconds}
      - {name: planning, value: predicted.planning_seconds / wall_seconds}
  - name: Each operation, predicted over measured
    values:
      - {name: propagate, value: predicted.propagate_seconds / propagate_seconds}
      - {name: build_graph, value: predicted.build_graph_seconds / build_graph_seconds}
      - {name: energy, value: predicted.energy_seconds / energy_seconds}
      - {name: gradient, value: predicted.gradient_seconds / gradient_seconds}
      - {name: graph_bytes, value: predicted.graph_bytes / graph_bytes}
