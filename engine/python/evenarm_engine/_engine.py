"""The operations on a problem."""

import contextlib
import inspect
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import EngineError, InputError, TruncationWarning
from ._library import Library, encode, natural, single, with_mpi
from ._monitor import POLL_SECONDS, Monitor, Progress
from ._operator import Operator
from ._problem import Circuit, Observable, Parameters, State, as_problem, parameter_values
from ._qiskit import Noise
from ._sums import is_instance

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


@dataclass(frozen=True, eq=False)
class Series:
    """One row for each step, from step 1.

    `each`, if it was asked for, has a column for each of the observable's terms, without its
    coefficient.
    """

    step: NDArray[np.int64]
    expectation: NDArray[np.float64]
    terms: NDArray[np.uint64]
    each: NDArray[np.float64] | None


def _settings_text(settings: dict[str, object]) -> bytes:
    items = []
    for key, value in settings.items():
        whole = isinstance(value, bool | np.bool_) or (
            isinstance(value, float) and value.is_integer()
        )
        text = f"{value:.0f}" if whole else str(value).replace(" ", "")
        if "," in text:
            raise InputError(f'the setting {key} cannot be "{value}"')
        if value is not None:
            items.append(f"{key}={text}")
    return encode(",".join(items))


def _destroy(library: Library, handle: int) -> None:
    if library is not single:
        from mpi4py import MPI

        # Destroying the engine frees its communicator, which MPI forbids once it has ended.
        if MPI.Is_finalized():
            return
    library.call("engine_destroy", handle)


def _warn(message: str) -> None:
    """Attributes the warning to the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TruncationWarning, stacklevel=level)


class Engine:
    """Works on its own copy of a circuit, in this process or across the ranks of `comm`.

    `observable`, `state`, `max_weight` and `min_coeff` replace the circuit's own, and `noise` is
    that of Problem.from_qiskit(). `max_terms` raises min_coeff as needed to keep that many terms,
    and `drop_small` removes the terms that shrink to min_coeff. `progress` is True for a line on
    standard error during long passes, False for none, or a function to call. `settings` are the C
    library's, such as threads=4 or memory_limit="8GiB".

    A method's `parameters` are all values in order, or a dict of some by name. The others keep the
    problem's values. With `comm`, every rank must make the same calls.
    """

    def __init__(
        self,
        circuit: Circuit,
        observable: Observable | None = None,
        *,
        state: State | None = None,
        noise: Noise | None = None,
        max_weight: int | None = None,
        min_coeff: float | None = None,
        max_terms: int | None = None,
        drop_small: bool = False,
        comm: "Intracomm | None" = None,
        progress: bool | Callable[[Progress], object] = True,
        **settings: int | str | None,
    ) -> None:
        self._library, self._rank, address = single, 0, None
        if comm is not None:
            if not is_instance(comm, "mpi4py.MPI", "Intracomm") or not comm:
                raise TypeError("comm must be an intracommunicator of mpi4py")
            from mpi4py import MPI

            self._library, self._rank, address = with_mpi(), comm.Get_rank(), MPI._addressof(comm)
        try:
            self._problem = problem = as_problem(circuit, noise)
            if observable is not None:
                problem.set_observable(observable)
            if not problem._call("observable_count"):
                raise InputError("nothing to measure; give an observable")
            if state is not None:
                problem.set_state(state)
            if max_weight is not None:
                problem.max_weight = max_weight
            if min_coeff is not None:
                problem.min_coeff = min_coeff
            text = _settings_text({"max_terms": max_terms, "drop_small": drop_small, **settings})
        except Exception:
            # The other ranks are waiting in this call, and get an error from it.
            with contextlib.suppress(InputError):
                self._library.call("engine_create_indirect", None, address, None)
            raise
        self._handle = self._library.call("engine_create_indirect", problem._handle, address, text)
        self._finalizer = weakref.finalize(self, _destroy, self._library, self._handle)
        self._finalizer.atexit = False
        self._lock = threading.Lock()
        self._progress = progress
        if self._rank > 0 and not callable(progress):
            self._progress = False
        self._graph_varies = problem.min_coeff is not None or max_terms is not None
        self._graph_values: NDArray[np.float64] | None = None
        self._graph_fixed = False

    def close(self) -> None:
        """Frees the engine's memory now, as the end of a `with` block does."""
        with self._alone():
            self._finalizer()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("an Engine cannot be copied or pickled; make another from the problem")

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise EngineError("the engine is busy; give each thread an engine of its own")
        try:
            yield
        finally:
            self._lock.release()

    def _call(self, name: str, *arguments: Any) -> None:
        """An array is passed by its address."""
        addresses = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
        with self._alone(), Monitor(self._progress).watching() as monitor:
            if not self._finalizer.alive:
                raise EngineError("the engine is closed")
            self._library.call("engine_set_monitor", self._handle, monitor, POLL_SECONDS, None)
            self._library.call(f"engine_{name}", self._handle, *addresses)
            self._warnings: list[str] = []
            while text := self._library.call("engine_warning", self._handle, len(self._warnings)):
                self._warnings.append(text.decode())

    def _evaluate(self, name: str, *arguments: Any) -> None:
        """For the calls that give a value, and so may have reasons to distrust it."""
        self._call(name, *arguments)
        for message in self._warnings:
            _warn(message)

    def expectation(self, parameters: Parameters | None = None) -> float:
        """The observable's value, by one pass that keeps no graph."""
        value = np.zeros(1)
        self._evaluate("propagate", parameter_values(self._problem, parameters), value)
        return float(value[0])

    def series(
        self, steps: int, parameters: Parameters | None = None, *, each: bool = False
    ) -> Series:
        """Takes the circuit as one time step, and applies it `steps` times in one pass.

        With `each`, every term of the observable has a pass of its own.
        """
        steps = natural(steps, "steps")
        values, terms = np.zeros(steps), np.zeros(steps, dtype=np.uint64)
        columns = np.zeros((steps, self._problem._call("observable_count"))) if each else None
        given = parameter_values(self._problem, parameters)
        self._evaluate("series", given, steps, values, terms, columns)
        return Series(np.arange(1, steps + 1, dtype=np.int64), values, terms, columns)

    def each(self, parameters: Parameters | None = None) -> NDArray[np.float64]:
        """The value of each of the observable's terms, without its coefficient."""
        columns = self.series(1, parameters, each=True).each
        assert columns is not None
        return columns.reshape(-1)

    def continue_with(self, circuit: Circuit, parameters: Parameters | None = None) -> float:
        """Takes the evolved operator through `circuit`, in memory, and returns the new value.

        That circuit acts on the state before all gates so far. `parameters` are its own.
        """
        problem, value = as_problem(circuit), np.zeros(1)
        self._evaluate("continue", problem._handle, parameter_values(problem, parameters), value)
        return float(value[0])

    def operator(self) -> Operator:
        """The operator that the last pass left. Rank 0 gets every term, and other ranks none."""
        count = np.zeros(1, dtype=np.uint64)
        self._call("term_count", count)
        room = int(count[0]) if self._rank == 0 else 0
        sites = self._problem.sites
        coeffs, bits = np.zeros(room), np.zeros((room, (sites + 3) // 4), dtype=np.uint8)
        self._call("copy_terms", int(count[0]), coeffs, bits)
        return Operator(self._problem.basis, sites, coeffs, bits)

    def _record(self, values: NDArray[np.float64]) -> None:
        self._graph_values, self._graph_fixed = None, False
        self._call("build_graph", values)
        self._graph_values = values

    def build_graph(self, parameters: Parameters | None = None) -> None:
        """Fixes the graph that energy() and gradient() replay, until this is called again.

        Under min_coeff or max_terms they are then faster, but less accurate far from `parameters`.
        """
        self._record(parameter_values(self._problem, parameters))
        self._graph_fixed = True

    def _prepare_replay(self, parameters: Parameters | None) -> NDArray[np.float64]:
        values = parameter_values(self._problem, parameters)
        follows = self._graph_varies and not self._graph_fixed
        if self._graph_values is None or (follows and (values != self._graph_values).any()):
            self._record(values)
        return values

    def energy(self, parameters: Parameters | None = None) -> float:
        """The observable's value, by replaying a graph as gradient() does."""
        energy = np.zeros(1)
        self._evaluate("energy", self._prepare_replay(parameters), energy)
        return float(energy[0])

    def gradient(self, parameters: Parameters | None = None) -> tuple[float, NDArray[np.float64]]:
        """The value and its derivatives, as scipy.optimize.minimize(jac=True) wants them.

        The first call builds a graph. Under min_coeff or max_terms the terms depend on the
        parameters, so each new point gets a new graph, unless build_graph() has fixed one.
        """
        values = self._prepare_replay(parameters)
        energy, gradient = np.zeros(1), np.zeros(len(values))
        self._evaluate("gradient", values, energy, gradient)
        return float(energy[0]), gradient

    def metric(self, name: str) -> float:
        """A metric of the operations so far, such as "terms" or "final_min_coeff"."""
        value = np.zeros(1)
        self._call("metric", encode(name), value)
        return float(value[0])
