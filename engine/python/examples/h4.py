"""The ground state of a chain of four hydrogen atoms, by UCCSD and SciPy."""

from itertools import combinations
from pathlib import Path

import evenarm_engine as ee
import numpy as np
from scipy.optimize import minimize

FULL_CI = -2.1026084809554195  # in hartree, from PySCF: 1.2 angstrom apart, STO-3G
occupied, empty = range(4), range(4, 8)

problem = ee.Problem(8, "majorana")
problem.load_observable(Path(__file__).with_name("h4.fcidump"))
problem.set_state(occupied)

# The double and single excitations that keep the spin: even sites are up, and odd ones down.
for count in (2, 1):
    for sources in combinations(occupied, count):
        for targets in combinations(empty, count):
            if sum(site % 2 for site in sources) == sum(site % 2 for site in targets):
                product = " ".join([*(f"{a}^" for a in targets), *map(str, sources)])
                problem.add_excitation(product, parameter=problem.add_parameter())

engine = ee.Engine(problem, min_coeff=1e-7)
start = np.zeros(len(problem.parameters))
result = minimize(engine.gradient, start, jac=True, method="BFGS", options={"gtol": 1e-3})

print(f"Hartree-Fock {engine.expectation(start):.6f}")
print(f"UCCSD        {result.fun:.6f}, {1000 * (result.fun - FULL_CI):.2f} mHa above full CI")
assert abs(result.fun - FULL_CI) < 1e-3
