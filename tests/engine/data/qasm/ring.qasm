// One QAOA layer on a ring of five, with the angles g = 0.4 and b = 0.7.
OPENQASM 2.0;
include "qelib1.inc";
gate edge(g) a, b { cx a, b; rz(g) b; cx a, b; }
qreg q[5];
h q;
edge(0.4) q[0], q[1];
edge(0.4) q[1], q[2];
edge(0.4) q[2], q[3];
rzz(0.4) q[3], q[4];
rzz(0.4) q[4], q[0];
rx(0.7) q;
