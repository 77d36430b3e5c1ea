# Sets `evenarm-engine plan` against the runs that it predicts. docs/performance/planning.md has the
# results. The estimator's constants were chosen on other angles, observables and limits than these.
schema: evenarm.campaign/1
name: planning-accuracy
reps: 2
timeout: 10m
threads: 1
vars: {ops: "propagate,energy,gradient", layout: sparse, routing: linear, partitions: 16, pilots: 999}
command: [evenarm-engine, run, "../problems/{problem}.json", --parameters, "{angles}",
          --observable, "{observable}", --max-weight, "{weight}", --min-coeff, "{coeff}",
          --ops, "{ops}", --layout, "{layout}", --routing, "{routing}", --partitions, "{partitions}"]
predictor: [evenarm-engine, plan, "../problems/{problem}.json", --parameters, "{angles}",
            --observable, "{observable}", --max-weight, "{weight}", --min-coeff, "{coeff}",
            --ops, "{ops}", --layout, "{layout}", --routing, "{routing}", --partitions, "{partitions}",
            --pilot-max-weight, "{pilots}"]
arms:
  - {name: engine}

cells:
  - name: c12
    vars: {problem: kicked-ising, angles: pi/4, observable: Z62, weight: 12, coeff: 5e-5, pilots: 10}
  - name: kicked
    vars: {problem: kicked-ising, angles: 0.6, observable: Z41, weight: 11, coeff: 4e-5}
  - name: kicked-dense
    vars: {problem: kicked-ising, angles: 0.9, observable: Z62 Z63, weight: 11, coeff: 8e-5,
           layout: dense, routing: scatter, partitions: 112}
  - name: tilted
    vars: {problem: tilted-ising, angles: "0.1,0.03,0.07", observable: Z9, weight: none, coeff: 2e-6}
  - name: hubbard
    vars: {problem: hubbard, angles: 0.15, observable: m100 m101, weight: 8, coeff: 2e-4}
  # These three are cheap enough on a few partitions for a pilot to have their own limits.
  - name: retained
    vars: {problem: kicked-ising, angles: 0.7, observable: Z41, weight: 8, coeff: 5e-5,
           layout: retained, routing: scatter, partitions: 256}
  - name: retained-512
    vars: {problem: kicked-ising, angles: 0.75, observable: Z80, weight: 8, coeff: 5e-5,
           layout: retained, routing: scatter, partitions: 512}
  - name: wide
    vars: {problem: hubbard, angles: 0.15, observable: m100 m101, weight: 6, coeff: 4e-4,
           layout: dense, partitions: 128}

compare: [propagate_seconds, build_graph_seconds, energy_seconds, gradient_seconds,
          propagate_peak_bytes, build_graph_peak_bytes, graph_bytes]

assert:
  - name: widths are exact
    holds: >-
      world == predicted.world and slot_record_width_bytes == predicted.slot_record_width_bytes and
      slot_layout_width_bytes == predicted.slot_layout_width_bytes and
      layer_core_width_bytes == predicted.layer_core_width_bytes
  - name: the graph's parts are exact
    cells: [retained, retained-512, wide]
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
      propagate_peak_bytes <= predicted_high.propagate_peak_bytes and
      build_graph_peak_bytes <= predicted_high.build_graph_peak_bytes and
      energy_peak_bytes <= predicted_high.energy_peak_bytes and
      gradient_peak_bytes <= predicted_high.gradient_peak_bytes
  - name: time is within a factor of 2
    holds: wall_seconds <= 2 * predicted.wall_seconds and predicted.wall_seconds <= 2 * wall_seconds
  - name: planning costs at most a fifth
    holds: predicted.planning_seconds <= wall_seconds / 5

waivers:
  - assertion: planning costs at most a fifth
    cells: [retained, wide]
    reason: Their exact counts take a pilot with their own limits, which is much of so short a run.

tables:
  - name: Predicted over measured
    values:
      - {name: run, value: wall_seconds}
      - {name: peak, value: peak_rss_bytes}
      - {name: peak ratio, value: predicted.peak_rss_bytes / peak_rss_bytes}
      - {name: high end, value: predicted_high.peak_rss_bytes / peak_rss_bytes}
      - {name: graph ratio, value: predicted.graph_bytes / graph_bytes}
      - {name: time ratio, value: predicted.wall_seconds / wall_seconds}
      - {name: planning, value: predicted.planning_seconds / wall_seconds}
