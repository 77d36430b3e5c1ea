OPENQASM 2.0;
include "qelib1.inc";
opaque delay(t) a;
gate g(t, u) a, b { rzz(-t^2/u) a, b; barrier a; cu3(t, sin(u), pi) b, a; }
qreg q[2]; qreg r[2]; creg c[2];
reset q; h q; g(0.3, 1e-1) q, r; ccx q[0], q[1], r[0]; delay(4) r;
measure q -> c; // done
