"""OpenFermion's operators, against its own matrices."""

import evenarm_engine as ee
import numpy as np
import openfermion as of
import pytest
from pytest import approx
from scipy.linalg import expm

INTERACTION = of.random_interaction_operator(4, real=False, seed=1)
FERMION = of.get_fermion_operator(INTERACTION)
HOP = of.FermionOperator("0^ 3", 0.5j) + of.FermionOperator("3^ 0", -0.5j)


def matrix(operator):
    return of.get_sparse_operator(operator, 4).toarray()


def circuit_and_state(basis):
    problem = ee.Problem(4, basis)
    problem.set_state([0, 1])
    state = of.jw_configuration_state([0, 1], 4)
    for product, angle in (("2^ 0", 0.3), ("2^ 3^ 1 0", 0.5)):
        problem.add_excitation(product, angle)
        t = matrix(of.FermionOperator(product))
        state = expm(angle * (t - t.conj().T)) @ state
    problem.add_fermion_gate(HOP, parameter=problem.add_parameter(0.7))
    return problem, expm(-0.35j * matrix(HOP)) @ state


@pytest.mark.parametrize(
    "basis, operator",
    [
        ("majorana", FERMION),
        ("majorana", INTERACTION),
        ("majorana", of.get_majorana_operator(FERMION)),
        ("pauli", FERMION),
        ("pauli", of.jordan_wigner(FERMION)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_operators_and_fermionic_gates(basis, operator):
    problem, state = circuit_and_state(basis)
    assert ee.expectation(problem, operator) == approx(np.vdot(state, matrix(FERMION) @ state).real)


def test_small_terms_are_kept():
    assert ee.expectation(ee.Problem(1), of.QubitOperator("Z0", 1e-10)) == 1e-10


def test_an_operator_must_be_hermitian():
    with pytest.raises(ee.InputError, match="Hermitian"):
        ee.expectation(ee.Problem(2, "majorana"), of.FermionOperator("1^ 0"))


def test_a_majorana_operator_is_read_back():
    problem, _ = circuit_and_state("majorana")
    engine = ee.Engine(problem, FERMION)
    value = engine.expectation()
    assert ee.expectation(ee.Problem(4, "majorana"), engine.operator(), state=[0, 1]) == approx(
        value
    )
