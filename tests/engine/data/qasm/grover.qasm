// One step of a search for q = 0, 1, 1, which leaves it with probability 25/32 and the rest with 1/32.
OPENQASM 3;
include "stdgates.inc";
qubit[3] q;
bit[3] found;
h q;
negctrl @ ctrl @ z q[0], q[1], q[2];
h q;
x q;
ctrl(2) @ z q[0], q[1], q[2];
x q;
h q;
found = measure q;
