// Estimates the phase 3/8 of a turn, which three bits hold exactly. bits[0] is the lowest.
OPENQASM 2.0;
include "qelib1.inc";
gate turn(fraction) a, b { cu1(2 * pi * fraction) a, b; }
qreg bits[3];
qreg target[1];
creg result[3];
x target;
h bits;
turn(3 / 8 * 2^2) bits[0], target[0];
turn(3 / 8 * 2) bits[1], target[0];
turn(3 / 8) bits[2], target[0];
barrier bits;
h bits[0];
turn(-1 / 4) bits[0], bits[1];
h bits[1];
turn(-1 / 8) bits[0], bits[2];
turn(-1 / 4) bits[1], bits[2];
h bits[2];
measure bits -> result;
