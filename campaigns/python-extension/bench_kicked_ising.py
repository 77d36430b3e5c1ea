"""An ordinary pytest-benchmark suite for monoprop. It knows nothing of evenarm.

BENCH_WEIGHT sets the weight limit. If BENCH_RESULTS names a folder, what was computed goes to
<BENCH_LABEL>.json there.
"""

import json
import math
import os
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pytest
from monoprop import Circuit, ExpGate, Pauli, PauliOperator, PauliPropagator
from pytest_benchmark.fixture import BenchmarkFixture

SIDE = 6
SITES = SIDE * SIDE
STEPS = 6
KICK = 0.35
WEIGHT = int(os.environ.get("BENCH_WEIGHT", "5"))

Results = dict[str, object]


def operator(letters: str, sites: list[int]) -> PauliOperator:
    return PauliOperator({Pauli(letters, sites): 1.0}, num_qubits=SITES)


def new_propagator() -> PauliPropagator:
    centre = SITES // 2 + SIDE // 2
    return PauliPropagator(operator("Z", [centre]), [], cutoff=WEIGHT, lower_atol=1e-4)


@pytest.fixture(scope="module")
def circuit() -> Circuit:
    """Kicked Ising on a square lattice."""
    bonds = [[site, site + 1] for site in range(SITES) if (site + 1) % SIDE]
    bonds += [[site, site + SIDE] for site in range(SITES - SIDE)]
    step = [(operator("X", [site]), KICK) for site in range(SITES)]
    step += [(operator("ZZ", bond), math.pi / 16) for bond in bonds]
    gates = step * STEPS
    return Circuit(
        gates=[ExpGate(generator) for generator, _ in gates],
        system_size=SITES,
        parameters=[angle for _, angle in gates],
    )


@pytest.fixture(scope="module")
def results() -> Iterator[Results]:
    found: Results = {"version": version("monoprop"), "weight": WEIGHT}
    yield found
    if folder := os.environ.get("BENCH_RESULTS"):
        label = os.environ.get("BENCH_LABEL", "results")
        Path(folder, f"{label}.json").write_text(json.dumps(found), encoding="utf-8")


def test_propagate(benchmark: BenchmarkFixture, circuit: Circuit, results: Results) -> None:
    def propagate() -> PauliPropagator:
        propagator = new_propagator()
        propagator.propagate(circuit)
        return propagator

    propagator = benchmark.pedantic(propagate, rounds=3)
    results["propagate"] = {"terms": propagator.size(), "value": propagator.expectation_value()}
    assert abs(propagator.expectation_value()) <= 1


def test_energy(benchmark: BenchmarkFixture, circuit: Circuit, results: Results) -> None:
    propagator = new_propagator()
    propagator.build_graph(circuit)
    energy = benchmark.pedantic(propagator.expectation_value, (circuit.parameters,), rounds=3)
    results["energy"] = {"value": energy}
    assert abs(energy) <= 1
