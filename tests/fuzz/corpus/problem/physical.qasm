gate e a, b { rzx(pi/4) a, b; x a; rzx(-pi/4) a, b; } e $0, $16383; measure $0;
