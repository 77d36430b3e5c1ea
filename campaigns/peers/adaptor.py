"""Runs an evenarm.problem/1 on another propagator and writes an evenarm.result/1.

The options and the metrics are those of `evenarm-engine run`. Only the peer's own calls are timed,
not the conversion of the problem. `<op>_peak_bytes` is the rise of the resident peak.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Problem = dict[str, Any]
Metrics = dict[str, float]
T = TypeVar("T")


def memory_bytes(field: str) -> int:
    for line in Path("/proc/self/status").read_text().splitlines():
        if line.startswith(field + ":"):
            return 1024 * int(line.split()[1])
    raise LookupError(f"/proc/self/status has no {field}")


def measure(metrics: Metrics, operation: str, call: Callable[[], T]) -> T:
    resident, peak = memory_bytes("VmRSS"), memory_bytes("VmHWM")
    start = time.perf_counter()
    result = call()
    metrics[f"{operation}_seconds"] = time.perf_counter() - start
    if memory_bytes("VmHWM") > peak:  # otherwise an earlier peak hides this one
        metrics[f"{operation}_peak_bytes"] = memory_bytes("VmHWM") - resident
    return result


def factors(term: str) -> tuple[str, list[int]]:
    """Splits "Z0 X3" into "ZX" and [0, 3]."""
    words = [word for word in term.split() if word != "I"]
    return "".join(word[0] for word in words), [int(word[1:]) for word in words]


def angle(problem: Problem, gate: dict[str, Any]) -> float:
    if "angle" in gate:
        return float(gate["angle"])
    return float(gate.get("scale", 1) * problem["parameters"][gate["parameter"]])


def monoprop_operator(problem: Problem, terms: list[tuple[str, float]]) -> Any:
    import monoprop

    if problem["basis"] == "pauli":
        paulis = {monoprop.Pauli(*factors(term)): coeff for term, coeff in terms}
        return monoprop.PauliOperator(paulis, problem["sites"])
    # monoprop takes the bare product of the factors, and leaves the phase to the coefficient.
    products = {}
    for term, coeff in terms:
        indices = tuple(factors(term)[1])
        products[indices] = coeff * (1, 1j, -1, -1j)[len(indices) * (len(indices) - 1) // 2 % 4]
    return monoprop.MajoranaOperator(products, problem["sites"])


def monoprop_circuit(problem: Problem) -> Any:
    """monoprop's gate is exp(+i theta H), and all its angles are parameters.

    So H is -scale/2 times our term, and the fixed angles share one more parameter, set to 1.
    """
    import monoprop

    parameters = list(problem.get("parameters", []))
    fixed = len(parameters)
    if any("angle" in gate for gate in problem["gates"]):
        parameters.append(1.0)
    gates = [
        monoprop.ExpGate(
            monoprop_operator(
                problem, [(gate["term"], -gate.get("angle", gate.get("scale", 1)) / 2)]
            ),
            gate.get("parameter", fixed),
        )
        for gate in problem["gates"]
    ]
    if monoprop.__version__.startswith("0.8."):
        return monoprop.Circuit(gates, parameters, problem.get("state", []))
    return monoprop.Circuit(gates, problem["sites"], parameters, problem.get("state", []))


def run_monoprop(problem: Problem, options: argparse.Namespace) -> dict[str, Any]:
    for setting in ("monoprop_NUM_THREADS", "monoprop_PARTITIONS"):
        os.environ[setting] = str(options.threads)
    import monoprop

    pauli = problem["basis"] == "pauli"
    circuit = monoprop_circuit(problem)
    observable = [(term["term"], term["coeff"]) for term in problem["observable"]]

    def start() -> Any:
        return (monoprop.PauliPropagator if pauli else monoprop.MajoranaPropagator)(
            monoprop_operator(problem, observable),
            problem.get("state", []),
            cutoff=problem["truncation"].get("max_weight", problem["sites"] * (1 if pauli else 2)),
            lower_atol=problem["truncation"].get("min_coeff"),
        )

    metrics: Metrics = {}
    result: dict[str, Any] = {"config": {"version": monoprop.__version__}, "metrics": metrics}
    propagator = start()
    if "propagate" in options.ops:
        measure(metrics, "propagate", lambda: propagator.propagate(circuit))
        metrics["expectation"] = propagator.expectation_value()
        metrics["terms"] = propagator.size()
        propagator = start()
    if "build_graph" not in options.ops:
        return result

    measure(metrics, "build_graph", lambda: propagator.build_graph(circuit))
    # Paring drops what reaches no term of the state; their readings are 1 or -1, so 0.5 loses none.
    threshold = 0.5 if options.pare else None
    energy = measure(metrics, "pare", lambda: propagator.expectation_value_functional(threshold))
    metrics["build_graph_seconds"] += metrics.pop("pare_seconds")
    if "energy" in options.ops:
        metrics["energy"] = measure(metrics, "energy", lambda: energy(circuit.parameters))
    if "gradient" in options.ops:
        del energy
        both = propagator.expectation_value_and_gradient_functional(threshold)
        metrics["energy"], gradient = measure(metrics, "gradient", lambda: both(circuit.parameters))
        result["gradient"] = [float(value) for value in gradient[: len(problem["parameters"])]]
    return result


def run_pauli_prop(problem: Problem, options: argparse.Namespace) -> dict[str, Any]:
    """pauli-prop drops small terms where our rule keeps them, and has no weight limit.

    The work is equal only if min_coeff removes nothing but rounding noise.
    """
    os.environ["RAYON_NUM_THREADS"] = str(options.threads)
    import pauli_prop
    from qiskit import QuantumCircuit
    from qiskit.circuit.library import PauliEvolutionGate
    from qiskit.quantum_info import Pauli, SparsePauliOp

    if problem["basis"] != "pauli" or "max_weight" in problem["truncation"]:
        raise SystemExit("pauli-prop takes only Pauli problems without max_weight")
    if options.ops != ["propagate"]:
        raise SystemExit("pauli-prop has no graph; use --ops propagate")
    circuit = QuantumCircuit(problem["sites"])
    for gate in problem["gates"]:
        letters, qubits = factors(gate["term"])
        circuit.append(PauliEvolutionGate(Pauli(letters[::-1]), angle(problem, gate) / 2), qubits)
    rotations = pauli_prop.circuit_to_rotation_gates(circuit)
    observable = SparsePauliOp.from_sparse_list(
        [(*factors(term["term"]), term["coeff"]) for term in problem["observable"]],
        problem["sites"],
    )
    metrics: Metrics = {}
    evolved, _ = measure(
        metrics,
        "propagate",
        lambda: pauli_prop.propagate_through_rotation_gates(
            observable, rotations, options.max_terms, problem["truncation"].get("min_coeff", 0), "h"
        ),
    )
    diagonal = ~evolved.paulis.x.any(axis=1)
    signs = 1 - 2 * (evolved.paulis.z[:, problem.get("state", [])].sum(axis=1) % 2)
    metrics["expectation"] = float((evolved.coeffs.real * signs)[diagonal].sum())
    metrics["terms"] = len(evolved)
    return {"metrics": metrics}


def need_pauli_propagate(problem: Problem, options: argparse.Namespace) -> None:
    if problem["basis"] != "pauli" or options.ops != ["propagate"]:
        raise SystemExit(f"{options.peer} is run only on Pauli problems, with --ops propagate")


def run_propaq(problem: Problem, options: argparse.Namespace) -> dict[str, Any]:
    from propaq.circuits import PauliCircuit
    from propaq.datatypes import PauliString, PauliTermSum
    from propaq.propagators import PauliPropagator
    from propaq.truncation import TruncationPolicy
    from qiskit.quantum_info import SparsePauliOp

    need_pauli_propagate(problem, options)

    def string(term: str) -> Any:
        pairs = list(zip(*factors(term), strict=True))
        x_bits = sum(1 << site for letter, site in pairs if letter != "Z")
        z_bits = sum(1 << site for letter, site in pairs if letter != "X")
        return PauliString(x_bits, z_bits, problem["sites"])

    circuit = PauliCircuit.from_generators_and_angles(
        [string(gate["term"]) for gate in problem["gates"]],
        [angle(problem, gate) for gate in problem["gates"]],
    )
    terms = [(*factors(term["term"]), term["coeff"]) for term in problem["observable"]]
    observable = PauliTermSum.from_sparse_pauli_op(
        SparsePauliOp.from_sparse_list(terms, problem["sites"])
    )
    limits = problem["truncation"]
    propagator = PauliPropagator(
        truncation=TruncationPolicy(limits.get("max_weight"), limits.get("min_coeff", 0.0)),
        n_threads=options.threads,
        pin_threads=False,
    )
    state = sum(1 << site for site in problem.get("state", []))
    metrics: Metrics = {}
    result = measure(
        metrics, "propagate", lambda: propagator.expectation_value(observable, circuit, state)
    )
    metrics["expectation"] = result.expectation_value
    metrics["terms"] = result.n_terms[-1]
    return {"metrics": metrics}


def run_paulistrings(problem: Problem, options: argparse.Namespace) -> dict[str, Any]:
    """paulistrings-rs drops every term that is small after a gate, where our rule keeps it.

    The same min_coeff therefore gives another value and another error.
    """
    os.environ["RAYON_NUM_THREADS"] = str(options.threads)
    from paulistrings import Circuit, PauliSum, truncation

    need_pauli_propagate(problem, options)

    def label(letters: str, sites: list[int], elsewhere: str) -> str:
        placed = dict(zip(sites, letters, strict=True))
        return "".join(placed.get(site, elsewhere) for site in range(problem["sites"]))

    circuit = Circuit(problem["sites"])
    for gate in problem["gates"]:
        circuit.pauli_rotation(*factors(gate["term"]), angle(problem, gate))
    observable = PauliSum.from_strings(
        [label(*factors(term["term"]), "I") for term in problem["observable"]],
        [term["coeff"] for term in problem["observable"]],
    )
    policy = truncation.coeff(problem["truncation"].get("min_coeff", 0.0))
    if "max_weight" in problem["truncation"]:
        policy = policy & truncation.weight(problem["truncation"]["max_weight"])
    metrics: Metrics = {}
    evolved = measure(
        metrics, "propagate", lambda: observable.propagate(circuit, policy, "heisenberg")
    )
    state = problem.get("state", [])
    metrics["expectation"] = evolved.expectation(label("1" * len(state), state, "0")).real
    metrics["terms"] = len(evolved)
    return {"metrics": metrics}


def main() -> None:
    peers = {
        "monoprop": run_monoprop,
        "pauli-prop": run_pauli_prop,
        "propaq": run_propaq,
        "paulistrings-rs": run_paulistrings,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("problem", type=Path)
    parser.add_argument("--ops", type=lambda text: text.split(","), default=["propagate"])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--max-weight", help="a number, or none")
    parser.add_argument("--min-coeff", type=float)
    parser.add_argument("--pare", action="store_true", help="monoprop: prune the graph")
    parser.add_argument("--max-terms", type=int, default=4_000_000, help="pauli-prop: its room")
    options = parser.parse_args()

    problem = json.loads(options.problem.read_text(encoding="utf-8-sig"))
    limits = problem.setdefault("truncation", {})
    if options.max_weight == "none":
        limits.pop("max_weight", None)
    elif options.max_weight is not None:
        limits["max_weight"] = int(options.max_weight)
    if options.min_coeff is not None:
        limits["min_coeff"] = options.min_coeff
    result = {"schema": "evenarm.result/1", **peers[options.peer](problem, options)}
    Path(os.environ.get("EVENARM_RESULT", "/dev/stdout")).write_text(json.dumps(result) + "\n")


if __name__ == "__main__":
    main()
