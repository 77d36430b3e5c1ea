# Checks `evenarm-engine plan` against the runs that it predicts. Run it after changing or refitting
# the planner. docs/performance/planning.md has the results.
schema: evenarm.campaign/1
name: planning-accuracy
reps: 3
timeout: 10m
threads: 1
vars: {ops: "propagate,energy,gradient", layout: sparse, routing: linear, partitions: 16, pilots: 999}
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
  --ranks {ranks} --threads {threads} --pilot-max-weight {pilots}
arms:
  - {name: engine}

cells:
  - name: c12
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 20, angles: pi/4, weight: 12,
           observable: Z62, coeff: 5e-5, pilots: 10}
  - name: kicked
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 20, angles: 0.6, weight: 11,
           observable: Z41, coeff: 4e-5}
  - name: kicked-dense
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 20, angles: 0.9, weight: 11,
           observable: Z62 Z63, coeff: 8e-5, layout: dense, routing: scatter, partitions: 112}
  - name: tilted
    vars: {model: tilted-ising, lattice: 8x8, steps: 21, angles: "0.1,0.03,0.07", weight: none,
           observable: Z9, coeff: 2e-6}
  - name: hubbard
    vars: {model: hubbard, lattice: 60, steps: 29, angles: 0.15, weight: 8,
           observable: m100 m101, coeff: 2e-4}

  # Slot records make these runs so costly that the last pilot can have the problem's own limits.
  - name: retained
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 20, angles: 0.7, weight: 8,
           observable: Z41, coeff: 5e-5, layout: retained, routing: scatter, partitions: 256}
  - name: retained-512
    vars: {model: kicked-ising, lattice: heavy-hex, steps: 20, angles: 0.75, weight: 8,
           observable: Z80, coeff: 5e-5, layout: retained, routing: scatter, partitions: 512}
  - name: dense-256
    vars: {model: hubbard, lattice: 60, steps: 29, angles: 0.15, weight: 6,
           observable: m100 m101, coeff: 4e-4, layout: dense, partitions: 256}

  # This run is slightly too cheap for an exact pilot.
  - name: dense-128
    vars: {model: hubbard, lattice: 60, steps: 29, angles: 0.15, weight: 6,
           observable: m100 m101, coeff: 4e-4, layout: dense, partitions: 128}

assert:
  - name: widths are exact
    holds: >-
      world == predicted.world and slot_record_width_bytes == predicted.slot_record_width_bytes and
      slot_layout_width_bytes == predicted.slot_layout_width_bytes and
      layer_core_width_bytes == predicted.layer_core_width_bytes
  - name: the graph's parts are exact
    cells: [retained, retained-512, dense-256]
    holds: >-
      graph_bytes == predicted.graph_bytes and payload_bytes == predicted.payload_bytes and
      slot_record_bytes == predicted.slot_record_bytes and
      layer_core_bytes == predicted.layer_core_bytes and
      exchange_layout_bytes == predicted.exchange_layout_bytes and
      operator_bytes == predicted.operator_bytes
  - name: peak memory is within 25%
    holds: abs(predicted.peak_rss_bytes / peak_rss_bytes - 1) <= 0.25
  - name: no peak is above its range
    holds: >-
      peak_rss_bytes <= predicted_high.peak_rss_bytes and
      propagate_peak_bytes <= predicted_high.propagate_peak_bytes
  - name: no peak of the graph is above its range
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
    holds: >-
      median(build_graph_seconds) <= 2 * predicted.build_graph_seconds and
      predicted.build_graph_seconds <= 2 * median(build_graph_seconds)
  - name: so is that of energy
    holds: >-
      median(energy_seconds) <= 2 * predicted.energy_seconds and
      predicted.energy_seconds <= 2 * median(energy_seconds)
  - name: so is that of gradient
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
