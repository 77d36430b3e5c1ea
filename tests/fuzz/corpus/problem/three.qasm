OPENQASM 3.0;
pragma x
input float[64] θ; input angle b; const int n = 2 * 2;
qubit[n] q; output bit[2] c; let a = q[0:1] ++ q[{3, -2}];
/* modifiers */ negctrl(2) @ inv @ pow(2) @ U(θ * b, θ + 1, 2 ** b) a[0], a[1], a[2];
ctrl @ gphase(τ / 3) q[0:2:2]; pow(0.5) @ x q; delay[10ns] q;
c[0] = measure q[0]; bit d = measure q[1];
