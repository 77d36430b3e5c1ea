"""The magnetisation of a 2D transverse-field Ising model over time. Writes ising.png."""

import evenarm_engine as ee
import matplotlib.pyplot as plt

side, coupling, field, dt = 6, 1.0, 3.0, 0.04
sites = side * side

# One Trotter step of H = -J sum(ZZ) - h sum(X), on a torus. All spins start up.
step = ee.Problem(sites)
for site in range(sites):
    row, column = divmod(site, side)
    for neighbour in (row * side + (column + 1) % side, (site + side) % sites):
        step.add_gate(f"Z{site} Z{neighbour}", -2 * coupling * dt)
for site in range(sites):
    step.add_gate(f"X{site}", -2 * field * dt)

# On a torus every site has the same magnetisation. The curves agree while the value has converged.
for min_coeff in (1e-3, 1e-4, 1e-5):
    result = ee.series(step, "Z0", steps=10, min_coeff=min_coeff, drop_small=True)
    plt.plot(dt * result.step, result.expectation, ".-", label=f"min_coeff = {min_coeff:g}")
    print(f"min_coeff {min_coeff:g}: {result.expectation[-1]:.4f} from {result.terms[-1]} terms")

plt.xlabel("time")
plt.ylabel("magnetisation")
plt.legend()
plt.savefig("ising.png")
