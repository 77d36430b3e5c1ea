"""A circuit with its initial state, observable and limits."""

import math
import os
import weakref
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _qiskit
from ._errors import InputError
from ._library import BASES, NONE, TermVisitor, encode, natural, real, single
from ._monitor import Monitor
from ._operator import Operator
from ._sums import is_instance, sum_text

if TYPE_CHECKING:
    from openfermion import MajoranaOperator, PolynomialTensor, SymbolicOperator
    from qiskit import QuantumCircuit
    from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp

Circuit: TypeAlias = Union["Problem", str, os.PathLike[str], "QuantumCircuit"]
Observable: TypeAlias = Union[
    str,
    os.PathLike[str],
    Mapping[str, float],
    Operator,
    "SparsePauliOp | Pauli | SparseObservable",
    "SymbolicOperator | MajoranaOperator | PolynomialTensor",
]
Parameters: TypeAlias = ArrayLike | Mapping[Any, float]
State: TypeAlias = str | Iterable[int]


class Problem:
    """A circuit with its initial state, observable and limits.

    Problem(sites) has no gates, no observable and no limits, and every site starts as 0. The basis
    is "pauli" or "majorana". A method that fails leaves the problem as it was.
    """

    def __init__(self, sites: int, basis: str = "pauli") -> None:
        if basis not in BASES:
            raise InputError(f'the basis must be "pauli" or "majorana", not {basis!r}')
        self._own(single.call("problem_create", BASES.index(basis), natural(sites, "sites")))

    def _own(self, handle: int) -> None:
        self._handle = handle
        weakref.finalize(self, single.call, "problem_destroy", handle).atexit = False

    @classmethod
    def _make(cls, function: str, argument: object) -> "Problem":
        problem = cls.__new__(cls)
        problem._own(single.call(function, argument))
        return problem

    def _call(self, name: str, *arguments: object) -> Any:
        return single.call(f"problem_{name}", self._handle, *arguments)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Problem":
        """Reads a problem file or OpenQASM."""
        return cls._make("problem_load", encode(path))

    @classmethod
    def parse(cls, text: str) -> "Problem":
        """Reads the text of a problem file or of OpenQASM."""
        return cls._make("problem_parse", encode(text))

    @classmethod
    def from_qiskit(
        cls, circuit: "QuantumCircuit", noise: _qiskit.Noise | None = None
    ) -> "Problem":
        """Reads a Qiskit circuit, whose parameters keep the order of circuit.parameters.

        With noise={"cx": {"depolarizing": 0.01}}, that channel follows every cx on each of its
        qubits. Noise for "measure" comes before the measurement.
        """
        translation = _qiskit.Translation(circuit, noise or {})
        try:
            return cls.parse(translation.text)
        except InputError as error:
            raise translation.locate(error) from None

    def copy(self) -> "Problem":
        return self._make("problem_copy", self._handle)

    def __copy__(self) -> "Problem":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Problem":
        return self.copy()

    def __reduce__(self) -> str:
        raise TypeError("a Problem cannot be pickled; build it in the process that uses it")

    def __repr__(self) -> str:
        return f"<Problem: {self.basis}, {self.sites} sites, {self.gate_count} gates>"

    @property
    def basis(self) -> str:
        return BASES[int(self._call("basis"))]

    @property
    def sites(self) -> int:
        return int(self._call("site_count"))

    @property
    def gate_count(self) -> int:
        """The number of rotations and channels."""
        return int(self._call("gate_count"))

    @property
    def parameters(self) -> NDArray[np.float64]:
        """A copy of the parameters' values. Those from Qiskit or OpenQASM have none: NaN."""
        count = self._call("parameter_count")
        return np.array([self._call("parameter_value", i) for i in range(count)], dtype=np.float64)

    @property
    def parameter_names(self) -> list[str]:
        """The names from Qiskit or OpenQASM, or else p0, p1, ..."""
        names = (self._call("parameter_name", i) for i in range(self._call("parameter_count")))
        return [
            _qiskit.parameter_name(name.decode()) if name else f"p{index}"
            for index, name in enumerate(names)
        ]

    @property
    def state(self) -> tuple[int, ...]:
        """The sites that start as 1."""
        return tuple(site for site in range(self.sites) if self._call("site", site))

    @property
    def observable(self) -> tuple[tuple[str, float], ...]:
        """The observable's terms and coefficients, in the order of Engine.each()."""
        terms: list[tuple[str, float]] = []

        def visit(term: bytes, coeff: float, _: object) -> bool:
            terms.append((term.decode(), coeff))
            return True

        with Monitor(False).watching():
            self._call("visit_observable", TermVisitor(visit), None)
        return tuple(terms)

    @property
    def max_weight(self) -> int | None:
        """No term with more factors is created. None is no limit."""
        weight = int(self._call("max_weight"))
        return None if weight == NONE else weight

    @max_weight.setter
    def max_weight(self, weight: int | None) -> None:
        limit = NONE if weight is None else natural(weight, "max_weight")
        self._call("set_limits", limit, self._call("min_coeff"))

    @property
    def min_coeff(self) -> float | None:
        """No term whose coefficient is this small is created. None is no limit."""
        coeff = float(self._call("min_coeff"))
        return None if coeff == NONE else coeff

    @min_coeff.setter
    def min_coeff(self, coeff: float | None) -> None:
        if coeff is not None and not 0 <= coeff < math.inf:
            raise InputError(f"min_coeff cannot be {coeff}")
        self._call("set_limits", self._call("max_weight"), NONE if coeff is None else float(coeff))

    def set_state(self, state: State) -> None:
        """Takes the sites that start as 1, or text such as "0,2,8-11", "even", "odd" or "all"."""
        if not isinstance(state, str):
            sites = list(state)
            if any(isinstance(site, bool | np.bool_) for site in sites):
                raise InputError("state: list the sites that start as 1, not the bits")
            # As a range, a site such as 10 is not taken for bits.
            state = ",".join("{0}-{0}".format(natural(site, "a site")) for site in sites) or "none"
        self._call("set_state", encode(state))

    def set_observable(self, observable: Observable) -> None:
        """Takes a sum such as "0.5 Z0 Z1 - X2", a dict such as {"Z0 Z1": 0.5}, a pathlib.Path, an
        evolved Operator, or an operator of Qiskit or OpenFermion."""
        if isinstance(observable, os.PathLike):
            self.load_observable(observable)
            return
        try:
            self._call("set_observable", encode(sum_text(observable, self.sites)))
        except InputError as error:
            if isinstance(observable, str) and os.path.isfile(observable):
                raise InputError(f"{error}. To read that file, give a pathlib.Path") from None
            raise

    def load_observable(self, path: str | os.PathLike[str]) -> None:
        """Reads the observable from a file, such as an FCIDUMP."""
        self._call("load_observable", encode(path))

    def add_parameter(self, value: float = 0.0) -> int:
        """Returns the new parameter's index."""
        index = int(self._call("parameter_count"))
        if self._call("parameter_name", 0):
            # Only another circuit can bring a new parameter to one that has named inputs.
            carrier = Problem(1, self.basis)
            carrier.add_parameter(value)
            self.append(carrier)
        else:
            self._call("add_parameter", real(value, "a parameter"))
        return index

    def _add(
        self, kind: str, text: str, angle: float | None, parameter: int | None, scale: float
    ) -> None:
        if (angle is None) == (parameter is None):
            raise TypeError("give either an angle or a parameter")
        index = NONE if parameter is None else natural(parameter, "parameter")
        factor = scale if angle is None else scale * angle
        self._call(f"add_{kind}", encode(text), index, real(factor, "an angle"))

    def add_gate(
        self,
        term: str,
        angle: float | None = None,
        *,
        parameter: int | None = None,
        scale: float = 1.0,
    ) -> None:
        """Appends exp(-i * angle * term / 2), for a term such as "X0 Z3" or "m0 m5".

        In place of `angle`, give the index of a `parameter`. `scale` multiplies either.
        """
        self._add("gate", term, angle, parameter, scale)

    def add_excitation(
        self,
        product: str,
        angle: float | None = None,
        *,
        parameter: int | None = None,
        scale: float = 1.0,
    ) -> None:
        """Appends exp(angle * (T - T^dagger)), for a product T such as "2^ 0" or "4^ 5^ 1 0"."""
        self._add("excitation", product, angle, parameter, scale)

    def add_fermion_gate(
        self,
        generator: "str | SymbolicOperator | MajoranaOperator",
        angle: float | None = None,
        *,
        parameter: int | None = None,
        scale: float = 1.0,
    ) -> None:
        """Appends exp(-i * angle * generator / 2), for a Hermitian fermionic operator whose
        Majorana terms commute, such as "0^ 0 1^ 1" or "[0^ 1] + [1^ 0]"."""
        self._add("fermion_gate", sum_text(generator, self.sites), angle, parameter, scale)

    def add_channel(self, channel: str, site: int, p: float) -> None:
        """Appends noise: "depolarizing", "bit_flip", "phase_flip" or "amplitude_damping"."""
        self._call("add_channel", encode(channel), natural(site, "a site"), real(p, "p"))

    def append(self, circuit: Circuit) -> None:
        """Appends a circuit's gates and parameters. Parameters of the same name become one."""
        other = as_problem(circuit)
        self._call("append", other._handle)

    def repeat(self, steps: int) -> None:
        """Makes the circuit act `steps` times, with the same parameters."""
        self._call("repeat", natural(steps, "steps"))


def as_problem(circuit: Circuit, noise: _qiskit.Noise | None = None) -> Problem:
    """A new problem, which the caller may change."""
    if is_instance(circuit, "qiskit", "QuantumCircuit"):
        return Problem.from_qiskit(circuit, noise)
    if noise:
        raise TypeError("noise goes with a Qiskit circuit; for a Problem, call add_channel()")
    if isinstance(circuit, Problem):
        return circuit.copy()
    # Any OpenQASM or JSON holds one of these characters.
    if isinstance(circuit, str) and any(mark in circuit for mark in ";{\n"):
        return Problem.parse(circuit)
    if isinstance(circuit, str | os.PathLike):
        return Problem.load(circuit)
    raise TypeError(
        f"a {type(circuit).__name__} is not a circuit; give a Problem, a Qiskit circuit, "
        "OpenQASM or the name of a file"
    )


def parameter_values(problem: Problem, parameters: Parameters | None) -> NDArray[np.float64]:
    """One finite value for each of the problem's parameters, in a new array."""
    if parameters is None or isinstance(parameters, Mapping):
        values = problem.parameters
        places = {name: index for index, name in enumerate(problem.parameter_names)}
        for key, value in (parameters or {}).items():
            if str(key) not in places:
                raise InputError(f'there is no parameter "{key}"')
            values[places[str(key)]] = real(value, f"the parameter {key}")
    elif np.iscomplexobj(parameters):
        raise InputError("parameters must be real")
    else:
        values = np.array(parameters, dtype=np.float64, order="C", ndmin=1)
        count = problem._call("parameter_count")
        if values.shape != (count,):
            raise InputError(f"expected {count} parameters, not an array of shape {values.shape}")
    for index in np.flatnonzero(~np.isfinite(values)):
        raise InputError(f'the parameter "{problem.parameter_names[index]}" needs a finite value')
    return values
