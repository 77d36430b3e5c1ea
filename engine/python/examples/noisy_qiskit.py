"""A noisy Qiskit circuit, checked against Qiskit's density matrix."""

import evenarm_engine as ee
import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import DensityMatrix, Kraus, Pauli, SparsePauliOp

p, gamma = 0.02, 0.05
weights = {"I": 1 - 3 * p / 4, "X": p / 4, "Y": p / 4, "Z": p / 4}
depolarizing = Kraus([np.sqrt(weight) * Pauli(k).to_matrix() for k, weight in weights.items()])
damping = Kraus([np.diag([1, np.sqrt(1 - gamma)]), np.array([[0, np.sqrt(gamma)], [0, 0]])])

circuit = QuantumCircuit(4)
for layer in range(3):
    for qubit in range(4):
        circuit.ry(0.3 + 0.2 * qubit + 0.1 * layer, qubit)
        circuit.append(damping, [qubit])
    for qubit in range(3):
        circuit.cx(qubit, qubit + 1)
        circuit.append(depolarizing, [qubit + 1])
observable = SparsePauliOp(["IIZZ", "XXII", "ZIIX"], [1.0, 0.5, -0.25])

value = ee.expectation(circuit, observable)
exact = DensityMatrix(circuit).expectation_value(observable).real
print(f"engine         {value:.12f}\ndensity matrix {exact:.12f}")
assert abs(value - exact) < 1e-10
