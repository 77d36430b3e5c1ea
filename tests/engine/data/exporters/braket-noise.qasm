OPENQASM 3.0;
bit[3] b;
qubit[3] q;
ry(2.01) q[0];
rz(-0.69) q[0];
ry(2.84) q[1];
rz(0.55) q[1];
ry(1.6) q[2];
rz(-0.56) q[2];
cnot q[0], q[1];
#pragma braket noise bit_flip(0.1) q[0]
#pragma braket noise phase_flip(0.05) q[1]
#pragma braket noise depolarizing(0.1) q[2]
#pragma braket noise amplitude_damping(0.2) q[0]
#pragma braket noise phase_damping(0.3) q[1]
xx(0.7) q[1], q[2];
#pragma braket noise generalized_amplitude_damping(0.3, 0.8) q[2]
#pragma braket noise pauli_channel(0.01, 0.02, 0.03) q[0]
#pragma braket noise two_qubit_depolarizing(0.1) q[2], q[0]
#pragma braket noise two_qubit_dephasing(0.2) q[1], q[2]
rx(0.4) q[2];
b[0] = measure q[0];
b[1] = measure q[1];
b[2] = measure q[2];
