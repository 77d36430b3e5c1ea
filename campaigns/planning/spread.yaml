# How the planner's errors spread over problems drawn at random, each with min_coeff lowered until
# the prediction was a few seconds. docs/performance/planning.md has the results.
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
  # The first 36 cells were used to design the model, so they are no evidence for its accuracy.
  - name: kicked-plain
    vars: {model: kicked-ising, lattice: 5x12, steps: 21, angles: 0.42, weight: 15, observable: Z24,
           coeff: 1e-4}
  - name: kicked-large
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 15, angles: 0.79, weight: 11,
           observable: Z84 Z85, coeff: 5e-5}
  - name: kicked-propagate
    vars: {model: kicked-ising, lattice: 5x12, steps: 11, angles: 0.53, weight: 15, observable: Z34,
           ops: propagate, coeff: 1e-4}
  - name: kicked-threads
    threads: 2
    vars: {model: kicked-ising, lattice: 9x9, steps: 16, angles: 0.88, weight: 18, observable: Z48,
           partitions: 32, coeff: 2e-4}
  - name: kicked-ranks
    ranks: 2
    vars: {model: kicked-ising, lattice: 5x12, steps: 22, angles: 1.07, weight: 15, observable: Z33,
           partitions: 8, coeff: 5e-5}
  - name: kicked-wide
    vars: {model: kicked-ising, lattice: 5x12, steps: 13, angles: 1.06, weight: 18,
           observable: Z37 Z38, routing: scatter, partitions: 96, coeff: 3e-4}
  - name: tilted-plain
    vars: {model: tilted-ising, lattice: 100, steps: 14, angles: "0.49,0.15,0.25", weight: 10,
           observable: Z58, coeff: 7e-6}
  - name: tilted-large
    vars: {model: tilted-ising, lattice: 5x12, steps: 21, angles: "0.12,0.17,0.34", weight: none,
           observable: Z40 Z41, coeff: 1e-4}
  - name: tilted-propagate
    vars: {model: tilted-ising, lattice: 9x9, steps: 16, angles: "0.46,0.17,0.30", weight: none,
           observable: Z52, ops: propagate, coeff: 1e-4}
  - name: tilted-threads
    threads: 2
    vars: {model: tilted-ising, lattice: 5x12, steps: 26, angles: "0.31,0.16,0.36", weight: none,
           observable: Z42 Z43, partitions: 32, coeff: 2e-4}
  - name: tilted-ranks
    ranks: 2
    vars: {model: tilted-ising, lattice: 9x9, steps: 25, angles: "0.17,0.07,0.31", weight: 10,
           observable: Z56 + X47, partitions: 8, coeff: 2e-4}
  - name: tilted-wide
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 25, angles: "0.17,0.20,0.36", weight: 10,
           observable: Z79 Z80, partitions: 160, coeff: 2e-4}
  - name: hubbard-plain
    vars: {model: hubbard, lattice: 40, steps: 22, angles: 0.12, weight: 6, observable: m52 m53,
           coeff: 1e-4}
  - name: hubbard-large
    vars: {model: hubbard, lattice: 4x6, steps: 19, angles: 0.19, weight: 6, observable: m56 m57,
           coeff: 1e-4}
  - name: hubbard-propagate
    vars: {model: hubbard, lattice: 4x6, steps: 24, angles: 0.11, weight: 10, observable: m24 m25,
           ops: propagate, coeff: 7e-5}
  - name: hubbard-threads
    threads: 2
    vars: {model: hubbard, lattice: 3x8, steps: 20, angles: 0.14, weight: 8, observable: m48 m49,
           partitions: 32, coeff: 1e-4}
  - name: hubbard-ranks
    ranks: 2
    vars: {model: hubbard, lattice: 4x6, steps: 27, angles: 0.19, weight: 6, observable: m36 m37,
           partitions: 8, coeff: 2e-4}
  - name: hubbard-wide
    vars: {model: hubbard, lattice: 24, steps: 22, angles: 0.14, weight: 8, observable: m68 m69,
           routing: scatter, partitions: 128, coeff: 2e-4}

  - name: kicked-plain-2
    vars: {model: kicked-ising, lattice: 5x12, steps: 16, angles: 0.98, weight: 15, observable: Z22,
           coeff: 3e-4}
  - name: kicked-large-2
    vars: {model: kicked-ising, lattice: 9x9, steps: 13, angles: 1.00, weight: 18,
           observable: Z22 Z23, coeff: 1e-4}
  - name: kicked-propagate-2
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 14, angles: 0.92, weight: 12,
           observable: Z32, ops: propagate, coeff: 5e-5}
  - name: kicked-threads-2
    threads: 2
    vars: {model: kicked-ising, lattice: 9x9, steps: 17, angles: 1.05, weight: 15,
           observable: Z31 Z32, partitions: 32, coeff: 3e-5}
  - name: kicked-ranks-2
    ranks: 2
    vars: {model: kicked-ising, lattice: 9x9, steps: 16, angles: 0.85, weight: 15, observable: Z54,
           partitions: 8, coeff: 2e-4}
  - name: kicked-wide-2
    vars: {model: kicked-ising, lattice: 5x12, steps: 15, angles: 0.78, weight: 15,
           observable: Z43 + X34, partitions: 128, coeff: 3e-4}
  - name: tilted-plain-2
    vars: {model: tilted-ising, lattice: 100, steps: 16, angles: "0.33,0.20,0.18", weight: 10,
           observable: Z31 Z32, coeff: 3e-6}
  - name: tilted-large-2
    vars: {model: tilted-ising, lattice: 9x9, steps: 12, angles: "0.25,0.16,0.35", weight: none,
           observable: Z58 Z59, coeff: 1e-4}
  - name: tilted-propagate-2
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 21, angles: "0.38,0.03,0.20",
           weight: none, observable: Z44 Z45, ops: propagate, coeff: 7e-5}
  - name: tilted-threads-2
    threads: 2
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 25, angles: "0.09,0.06,0.13", weight: 10,
           observable: Z94 Z95, partitions: 32, coeff: 1e-6}
  - name: tilted-ranks-2
    ranks: 2
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 18, angles: "0.44,0.12,0.33", weight: 10,
           observable: Z51 Z52, partitions: 8, coeff: 1e-4}
  - name: tilted-wide-2
    vars: {model: tilted-ising, lattice: 100, steps: 27, angles: "0.44,0.15,0.11", weight: 10,
           observable: Z35 + X26, layout: dense, partitions: 160, coeff: 1e-5}
  - name: hubbard-plain-2
    vars: {model: hubbard, lattice: 24, steps: 25, angles: 0.18, weight: 8, observable: m52 m53,
           coeff: 2e-4}
  - name: hubbard-large-2
    vars: {model: hubbard, lattice: 3x8, steps: 24, angles: 0.19, weight: 6, observable: m44 m45,
           coeff: 1e-4}
  - name: hubbard-propagate-2
    vars: {model: hubbard, lattice: 3x8, steps: 22, angles: 0.16, weight: 10, observable: m36 m37,
           ops: propagate, coeff: 1e-4}
  - name: hubbard-threads-2
    threads: 2
    vars: {model: hubbard, lattice: 3x8, steps: 13, angles: 0.17, weight: 10, observable: m68 m69,
           partitions: 32, coeff: 1e-4}
  - name: hubbard-ranks-2
    ranks: 2
    vars: {model: hubbard, lattice: 3x8, steps: 22, angles: 0.14, weight: 10, observable: m44 m45,
           partitions: 8, coeff: 1e-4}
  - name: hubbard-wide-2
    vars: {model: hubbard, lattice: 24, steps: 14, angles: 0.10, weight: 8, observable: m64 m65,
           partitions: 128, coeff: 3e-6}

  # These 18 were drawn after the model was fixed.
  - name: kicked-plain-3
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 22, angles: 1.06, weight: 12,
           observable: Z94 + X85, coeff: 1e-4}
  - name: kicked-large-3
    vars: {model: kicked-ising, lattice: 9x9, steps: 12, angles: 0.35, weight: 18,
           observable: Z22 Z23, coeff: 1e-4}
  - name: kicked-propagate-3
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 22, angles: 0.96, weight: 12,
           observable: Z37, ops: propagate, coeff: 3e-5}
  - name: kicked-threads-3
    threads: 2
    vars: {model: kicked-ising, lattice: 9x9, steps: 20, angles: 0.98, weight: 15, observable: Z35,
           partitions: 32, coeff: 1e-4}
  - name: kicked-ranks-3
    ranks: 2
    vars: {model: kicked-ising, lattice: 9x9, steps: 20, angles: 0.92, weight: 15,
           observable: Z45 Z46, partitions: 8, coeff: 1e-4}
  - name: kicked-wide-3
    vars: {model: kicked-ising, lattice: 9x9, steps: 20, angles: 1.05, weight: 15,
           observable: Z59 Z60, layout: dense, routing: scatter, partitions: 160, coeff: 1e-4}
  - name: tilted-plain-3
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 27, angles: "0.24,0.05,0.27",
           weight: none, observable: Z72 + X63, coeff: 3e-4}
  - name: tilted-large-3
    vars: {model: tilted-ising, lattice: 9x9, steps: 17, angles: "0.44,0.06,0.26", weight: none,
           observable: Z25 + X16, coeff: 2e-4}
  - name: tilted-propagate-3
    vars: {model: tilted-ising, lattice: 5x12, steps: 28, angles: "0.26,0.15,0.23", weight: none,
           observable: Z41, ops: propagate, coeff: 1e-4}
  - name: tilted-threads-3
    threads: 2
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 17, angles: "0.13,0.05,0.33",
           weight: none, observable: Z63 Z64, partitions: 32, coeff: 2e-5}
  - name: tilted-ranks-3
    ranks: 2
    vars: {model: tilted-ising, lattice: 9x9, steps: 24, angles: "0.50,0.17,0.33", weight: none,
           observable: Z52 Z53, partitions: 8, coeff: 2e-4}
  - name: tilted-wide-3
    vars: {model: tilted-ising, lattice: heavy-hex, steps: 12, angles: "0.25,0.14,0.35",
           weight: none, observable: Z71 + X62, routing: scatter, partitions: 160, coeff: 1e-4}
  - name: hubbard-plain-3
    vars: {model: hubbard, lattice: 24, steps: 26, angles: 0.21, weight: 10, observable: m60 m61,
           coeff: 2e-4}
  - name: hubbard-large-3
    vars: {model: hubbard, lattice: 4x6, steps: 19, angles: 0.12, weight: 10, observable: m28 m29,
           coeff: 7e-5}
  - name: hubbard-propagate-3
    vars: {model: hubbard, lattice: 24, steps: 29, angles: 0.17, weight: 6, observable: m40 m41,
           ops: propagate, coeff: 7e-5}
  - name: hubbard-threads-3
    threads: 2
    vars: {model: hubbard, lattice: 4x6, steps: 15, angles: 0.14, weight: 6, observable: m68 m69,
           partitions: 32, coeff: 1e-4}
  - name: hubbard-ranks-3
    ranks: 2
    vars: {model: hubbard, lattice: 40, steps: 15, angles: 0.21, weight: 8, observable: m104 m105,
           partitions: 8, coeff: 1e-4}
  - name: hubbard-wide-3
    vars: {model: hubbard, lattice: 3x8, steps: 11, angles: 0.18, weight: 6, observable: m44 m45,
           routing: scatter, partitions: 160, coeff: 2e-4}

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
