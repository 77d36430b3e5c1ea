// The Fourier transform of the number 5. Qubit j ends with a phase of 5 * 2^j / 8 turns.
OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q;
x q[{0, 2}];
h q[2];
cp(π / 2) q[1], q[2];
cp(π / 4) q[0], q[2];
h q[1];
ctrl @ s q[0], q[1];
h q[0];
swap q[0], q[2];
