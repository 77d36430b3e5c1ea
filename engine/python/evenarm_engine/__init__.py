"""Expectation values and gradients of quantum circuits, by Pauli or Majorana propagation."""

from typing import Any

from ._engine import Engine, Series
from ._errors import EngineError, IncompleteError, InputError, StoppedError, TruncationWarning
from ._library import version
from ._monitor import Progress
from ._operator import Operator
from ._problem import Circuit, Observable, Parameters, Problem

__all__ = [
    "Engine",
    "EngineError",
    "IncompleteError",
    "InputError",
    "Operator",
    "Problem",
    "Progress",
    "Series",
    "StoppedError",
    "TruncationWarning",
    "expectation",
    "series",
]
__version__ = version()


def expectation(
    circuit: Circuit,
    observable: Observable | None = None,
    parameters: Parameters | None = None,
    **options: Any,
) -> float:
    """The observable's value after the circuit. `options` are those of Engine."""
    with Engine(circuit, observable, **options) as engine:
        return engine.expectation(parameters)


def series(
    circuit: Circuit,
    observable: Observable | None = None,
    parameters: Parameters | None = None,
    *,
    steps: int,
    each: bool = False,
    **options: Any,
) -> Series:
    """The value after each of `steps` repeats of the circuit. `options` are those of Engine."""
    with Engine(circuit, observable, **options) as engine:
        return engine.series(steps, parameters, each=each)
