// (|100> + |010> + |001>) / sqrt(3). The first angle is 2 arccos(sqrt(2/3)).
OPENQASM 2.0;
include "qelib1.inc";
qreg q[3];
u3(1.2309594173407747, 0, 0) q[0];
x q[0];
ch q[0], q[1];
x q[2];
cx q[1], q[2];
x q[0];
cx q[0], q[2];
