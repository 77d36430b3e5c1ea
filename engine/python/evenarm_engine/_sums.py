"""Writes other packages' operators as the sums that the C library reads.

An object of Qiskit or OpenFermion can exist only once its package is imported, so this module looks
for them in sys.modules and never imports them.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import InputError
from ._library import real
from ._operator import Operator

# The largest imaginary part that the C library accepts in a coefficient.
_ROUNDING = 1e-12


def is_instance(value: object, module: str, *classes: str) -> bool:
    found = (getattr(sys.modules.get(module), name, None) for name in classes)
    return isinstance(value, tuple(kind for kind in found if kind))


def _bracketed(terms: Iterable[tuple[str, Any]]) -> str:
    """OpenFermion's own str() would leave out the terms below 1e-8."""
    lines = []
    for term, coeff in terms:
        try:
            number = complex(coeff)
        except TypeError:
            raise InputError(f"the coefficient of {term} is {coeff}, not a number") from None
        lines.append(f"({number.real!r}{number.imag:+}j) {term}")
    return " +\n".join(lines) or "0"


def _from_qiskit(operator: Any, sites: int) -> str:
    sparse = sys.modules["qiskit.quantum_info"].SparsePauliOp
    if is_instance(operator, "qiskit.quantum_info", "SparseObservable"):
        operator = sparse.from_sparse_observable(operator)
    operator = sparse(operator)
    if operator.num_qubits != sites:
        raise InputError(
            f"the operator has {operator.num_qubits} qubits and the circuit {sites}; "
            "for a transpiled circuit, pass operator.apply_layout(circuit.layout)"
        )
    # The imaginary parts of a product may cancel only once equal terms are added up. If they do,
    # the terms keep their places, which are the columns of Engine.each().
    if operator.coeffs.dtype == complex and operator.coeffs.imag.any():
        summed = operator.simplify(atol=0, rtol=0)
        hermitian = (abs(summed.coeffs.imag) <= _ROUNDING).all()
        operator = sparse(operator.paulis, operator.coeffs.real) if hermitian else summed
    return _bracketed(
        ("[" + " ".join(f"{p}{q}" for q, p in enumerate(label[::-1]) if p != "I") + "]", coeff)
        for label, coeff in operator.to_list()
    )


def _weighted(term: str, coeff: Any) -> str:
    """The coefficient would apply to only the first term of a sum."""
    if any(mark in str(term) for mark in "+-\n"):
        raise InputError(f'the key "{term}" must be one term, such as "Z0 Z1"')
    return f"{real(coeff, f'the coefficient of {term}')!r} {term}"


def sum_text(operator: Any, sites: int) -> str:
    """The text of an operator that is meant for a problem of `sites` sites."""
    if isinstance(operator, str):
        return operator
    if isinstance(operator, Mapping | Operator):
        return "\n".join(_weighted(term, coeff) for term, coeff in operator.items())
    if is_instance(operator, "qiskit.quantum_info", "SparsePauliOp", "Pauli", "SparseObservable"):
        return _from_qiskit(operator, sites)
    if is_instance(operator, "openfermion", "PolynomialTensor", "DiagonalCoulombHamiltonian"):
        operator = sys.modules["openfermion"].get_fermion_operator(operator)
    if is_instance(operator, "openfermion", "QubitOperator", "IsingOperator"):
        return _bracketed(
            ("[" + " ".join(f"{letter}{site}" for site, letter in term) + "]", coeff)
            for term, coeff in operator.terms.items()
        )
    if is_instance(operator, "openfermion", "FermionOperator"):
        return _bracketed(
            ("[" + " ".join(f"{site}{'^' * creates}" for site, creates in term) + "]", coeff)
            for term, coeff in operator.terms.items()
        )
    if is_instance(operator, "openfermion", "MajoranaOperator"):
        return _bracketed(
            ("(" + ", ".join(map(str, term)) + ")", coeff) for term, coeff in operator.terms.items()
        )
    raise TypeError(
        f"a {type(operator).__name__} is not an operator; give text, a dict of terms and "
        "coefficients, or an operator of Qiskit or OpenFermion"
    )
