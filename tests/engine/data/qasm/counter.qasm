// Adds 1 to the number 3, twice. Bit 0 is the lowest.
OPENQASM 2.0;
include "qelib1.inc";
gate increment b0, b1, b2 { ccx b0, b1, b2; cx b0, b1; x b0; }
gate add_two b0, b1, b2 { increment b0, b1, b2; increment b0, b1, b2; }
qreg low[2];
qreg high[1];
creg sum[3];
x low;
add_two low[0], low[1], high[0];
measure low[0] -> sum[0];
measure low[1] -> sum[1];
measure high[0] -> sum[2];
