gate g(a, b) c, d { reset d; x c; }
gate n(a) c, d { g(0.8j, XZ) d, c; }
gate e(p) {}
opaque delay_12(t) a;
include "hqslib1.inc";
qubit[2] q; stretch s;
n((1+2j)) q[0], q[1]; e(1); gphase(1) q[0];
box[2dt] { U1q(1, 2) q; }
