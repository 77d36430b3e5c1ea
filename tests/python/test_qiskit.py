"""Qiskit's circuits and operators, against Qiskit's own simulation."""

import evenarm_engine as ee
import numpy as np
import pytest
from pytest import approx
from qiskit import QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Gate, Parameter, ParameterVector, library
from qiskit.quantum_info import (
    DensityMatrix,
    Kraus,
    Operator,
    Pauli,
    SparseObservable,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_unitary,
)

X, Y, Z = (Pauli(letter).to_matrix() for letter in "XYZ")
ONE = np.eye(2)
CHANNELS = {
    "depolarizing": lambda p: [(1 - 0.75 * p) ** 0.5 * ONE, *(p**0.5 / 2 * s for s in (X, Y, Z))],
    "bit_flip": lambda p: [(1 - p) ** 0.5 * ONE, p**0.5 * X],
    "phase_flip": lambda p: [(1 - p) ** 0.5 * ONE, p**0.5 * Z],
    "amplitude_damping": lambda p: [np.diag([1, (1 - p) ** 0.5]), p**0.5 * (X + 1j * Y) / 2],
}


def observable(qubits):
    rng = np.random.default_rng(1)
    labels = ["".join(rng.choice(list("IXYZ"), qubits)) for _ in range(12)]
    return SparsePauliOp(labels, rng.normal(size=12))


def prepared():
    circuit = QuantumCircuit(QuantumRegister(1, "b"), QuantumRegister(3, "a"))
    for qubit in range(4):
        circuit.u(0.4 + qubit, 0.9 * qubit + 0.2, 0.3, qubit)
    return circuit


def exact(circuit):
    return DensityMatrix(circuit).expectation_value(observable(circuit.num_qubits)).real


def gates():
    for gate in library.get_standard_gate_name_mapping().values():
        if isinstance(gate, Gate):
            yield gate.base_class(*(0.3 + 0.4 * i for i in range(len(gate.params))))
    impostor = QuantumCircuit(1, name="h")
    impostor.rx(0.3, 0)
    yield impostor.to_gate()
    yield impostor.to_gate().control(1)
    yield library.CXGate(ctrl_state=0)
    yield library.RYGate(0.4).control(3, ctrl_state=5, annotated=False)
    yield library.MCXGate(3)
    yield library.QFTGate(3)
    yield library.UnitaryGate(random_unitary(4, seed=1))
    yield library.PauliEvolutionGate(SparsePauliOp(["XYZ", "YXZ"], [1, 0.5]), 0.3)
    yield library.RZGate(np.pi / 2 + 5e-10)
    yield random_clifford(3, seed=1)


@pytest.mark.parametrize("gate", list(gates()), ids=lambda gate: gate.name)
def test_gates(gate):
    circuit = prepared()
    circuit.append(gate, [2, 0, 3, 1][: gate.num_qubits])
    assert ee.expectation(circuit, observable(4)) == approx(exact(circuit), abs=1e-12)


def test_parameters_keep_their_order_names_and_formulas():
    x, angle, odd = ParameterVector("θ", 11), Parameter("pi"), Parameter("a_1_ b")
    formulas = [
        *x,
        -(x[0] ** 2),
        (-x[1]) ** 2 / (x[2] * x[3]) - (angle - odd),
        x[10].arctan() * (angle + 1e-7).sin() + abs(odd - 2).log(),
        2 ** (x[4] + x[5]) - x[6] / (x[7] / x[8]),
    ]
    circuit = prepared()
    for index, formula in enumerate(formulas):
        circuit.rxx(formula, index % 4, (index + 1) % 4)
        circuit.t(index % 4)
    values = np.linspace(0.2, 0.9, 13)
    problem = ee.Problem.from_qiskit(circuit)
    assert problem.parameter_names == [parameter.name for parameter in circuit.parameters]

    def reference(at):
        return exact(circuit.assign_parameters(at))

    engine = ee.Engine(circuit, observable(4))
    energy, gradient = engine.gradient(dict(zip(circuit.parameters, values, strict=True)))
    assert energy == approx(reference(values), abs=1e-12)
    slopes = [(reference(values + h) - reference(values - h)) / 2e-6 for h in 1e-6 * np.eye(13)]
    assert gradient == approx(slopes, abs=1e-6)


@pytest.mark.parametrize("p", [0, 0.13, 1])
@pytest.mark.parametrize("channel", CHANNELS)
def test_noise(channel, p):
    plain, noisy = prepared(), prepared()
    for pair in ((0, 1), (2, 1)):
        plain.cx(*pair)
        noisy.cx(*pair)
        for qubit in pair:
            noisy.append(Kraus(CHANNELS[channel](p)), [qubit])
    expected = approx(exact(noisy), abs=1e-12)
    assert ee.expectation(noisy, observable(4)) == expected
    assert ee.expectation(plain, observable(4), noise={"cx": {channel: p}}) == expected


def test_final_measurements_may_be_noisy():
    circuit = QuantumCircuit(1)
    circuit.x(0)
    circuit.measure_all()
    assert ee.expectation(circuit, "Z0", noise={"measure": {"bit_flip": 0.1}}) == approx(-0.8)


def test_operators():
    circuit, a = prepared(), observable(4)
    b = SparsePauliOp(["XIIZ", "IYZI"])
    for operator in (a @ b + b @ a, Pauli("-XIYZ"), 0 * a):
        expected = Statevector(circuit).expectation_value(operator).real
        assert ee.expectation(circuit, operator) == approx(expected)
    assert ee.expectation(circuit, SparseObservable(a)) == approx(exact(circuit))
    with pytest.raises(ee.InputError, match="imaginary|Hermitian"):
        ee.expectation(circuit, 1j * a)
    engine = ee.Engine(circuit, a)
    engine.expectation()
    unitary = Operator(circuit).data
    evolved = unitary.conj().T @ a.to_matrix() @ unitary
    assert engine.operator().to_qiskit().to_matrix() == approx(evolved, abs=1e-12)


def test_a_transpiled_circuit_needs_its_layout():
    circuit = prepared()
    circuit.cx(0, 3)
    line = [[i, i + 1] for i in range(5)]
    mapped = transpile(
        circuit, basis_gates=["rz", "sx", "cx"], coupling_map=line, seed_transpiler=1
    )
    with pytest.raises(ee.InputError, match="apply_layout"):
        ee.expectation(mapped, observable(4))
    moved = observable(4).apply_layout(mapped.layout)
    assert ee.expectation(mapped, moved) == approx(exact(circuit))


def branch(circuit):
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.x(0)


@pytest.mark.parametrize(
    "message, add",
    [
        (r"instruction 2 \(x\).*instruction 1 \(measure\)", lambda c: (c.measure(0, 0), c.x(0))),
        (r"instruction 1 \(reset\)", lambda c: c.reset(0)),
        ("control flow", branch),
        ("no definition", lambda c: c.append(Gate("x", 1, []), [0])),
        ("none of", lambda c: c.append(Kraus([0.6 * ONE, 0.8 * Y]), [0])),
        ("one qubit", lambda c: c.append(Kraus([0.6 * np.eye(4), 0.8 * np.kron(X, X)]), [0, 1])),
    ],
)
def test_what_cannot_be_run_is_refused(message, add):
    circuit = QuantumCircuit(2, 1)
    circuit.h(0)
    add(circuit)
    with pytest.raises(ee.InputError, match=message):
        ee.Problem.from_qiskit(circuit)


@pytest.mark.parametrize(
    "noise", [{"cnot": {"bit_flip": 0.1}}, {"u": {"flip": 0.1}}, {"u": {"depolarizing": 1.1}}]
)
def test_misspelt_noise_is_refused(noise):
    with pytest.raises(ee.InputError):
        ee.Problem.from_qiskit(prepared(), noise)


def test_each_keeps_the_places_of_terms_whose_imaginary_parts_cancel():
    circuit = QuantumCircuit(2)
    circuit.ry(0.3, 0)
    operator = SparsePauliOp(["ZI", "IZ", "IX", "IZ"], [0, 1 + 1j, 2, 3 - 1j])
    engine = ee.Engine(circuit, operator)
    assert engine.each() == approx([1, np.cos(0.3), np.sin(0.3), np.cos(0.3)])
    assert engine.expectation() == approx(4 * np.cos(0.3) + 2 * np.sin(0.3))


def test_a_circuit_that_resets_must_come_first():
    circuit = QuantumCircuit(1)
    circuit.initialize([0, 1])
    engine = ee.Engine(circuit, "Z0")
    assert engine.expectation() == approx(-1)
    for use in (
        lambda: engine.series(2),
        lambda: engine.continue_with(QuantumCircuit(1)),
        lambda: ee.expectation(circuit, "Z0", state=[0]),
    ):
        with pytest.raises(ee.InputError, match="resets a qubit"):
            use()


def test_noise_without_a_gate_or_a_channel_shows_the_form():
    for noise in ({"cx": 0.1}, {"depolarizing": 0.1}, 0.1):
        with pytest.raises(TypeError, match="gates and their channels"):
            ee.expectation(QuantumCircuit(1), "Z0", noise=noise)
