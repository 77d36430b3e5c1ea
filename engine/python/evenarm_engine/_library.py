"""Loads the C library, declares the functions of evenarm-engine.h, and checks their arguments."""

import ctypes
import functools
import operator
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from importlib import resources
from typing import Any, SupportsIndex

from ._errors import EngineError, IncompleteError, InputError, StoppedError

NONE = -1
BASES = ("pauli", "majorana")

TermVisitor = ctypes.CFUNCTYPE(c_bool, c_char_p, c_double, c_void_p)
MonitorFunction = ctypes.CFUNCTYPE(c_bool, c_size_t, c_size_t, c_uint64, c_void_p)


class _Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 2048))


_EXCEPTIONS: dict[int, type[EngineError]] = {2: InputError, 3: IncompleteError, 4: StoppedError}
_ERROR = ctypes.POINTER(_Error)
_GATE = (c_bool, c_void_p, c_char_p, c_int, c_double, _ERROR)

# Each function's name without "evenarm_", its result, and its arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "problem_load": (c_void_p, c_char_p, _ERROR),
    "problem_parse": (c_void_p, c_char_p, _ERROR),
    "problem_create": (c_void_p, c_int, c_int, _ERROR),
    "problem_copy": (c_void_p, c_void_p, _ERROR),
    "problem_destroy": (None, c_void_p),
    "problem_add_parameter": (c_bool, c_void_p, c_double, _ERROR),
    "problem_add_gate": _GATE,
    "problem_add_excitation": _GATE,
    "problem_add_fermion_gate": _GATE,
    "problem_add_channel": _GATE,
    "problem_append": (c_bool, c_void_p, c_void_p, _ERROR),
    "problem_repeat": (c_bool, c_void_p, c_size_t, _ERROR),
    "problem_set_state": (c_bool, c_void_p, c_char_p, _ERROR),
    "problem_set_observable": (c_bool, c_void_p, c_char_p, _ERROR),
    "problem_load_observable": (c_bool, c_void_p, c_char_p, _ERROR),
    "problem_visit_observable": (c_bool, c_void_p, TermVisitor, c_void_p, _ERROR),
    "problem_set_limits": (None, c_void_p, c_int, c_double),
    "problem_max_weight": (c_int, c_void_p),
    "problem_min_coeff": (c_double, c_void_p),
    "problem_site": (c_bool, c_void_p, c_int),
    "problem_basis": (c_int, c_void_p),
    "problem_site_count": (c_int, c_void_p),
    "problem_gate_count": (c_size_t, c_void_p),
    "problem_observable_count": (c_size_t, c_void_p),
    "problem_parameter_count": (c_size_t, c_void_p),
    "problem_parameter_value": (c_double, c_void_p, c_size_t),
    "problem_parameter_name": (c_char_p, c_void_p, c_size_t),
    "engine_create_indirect": (c_void_p, c_void_p, c_void_p, c_char_p, _ERROR),
    "engine_destroy": (None, c_void_p),
    "engine_propagate": (c_bool, c_void_p, c_void_p, c_void_p, _ERROR),
    "engine_series": (c_bool, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p, _ERROR),
    "engine_continue": (c_bool, c_void_p, c_void_p, c_void_p, c_void_p, _ERROR),
    "engine_build_graph": (c_bool, c_void_p, c_void_p, _ERROR),
    "engine_energy": (c_bool, c_void_p, c_void_p, c_void_p, _ERROR),
    "engine_gradient": (c_bool, c_void_p, c_void_p, c_void_p, c_void_p, _ERROR),
    "engine_term_count": (c_bool, c_void_p, c_void_p, _ERROR),
    "engine_copy_terms": (c_bool, c_void_p, c_uint64, c_void_p, c_void_p, _ERROR),
    "engine_warning": (c_char_p, c_void_p, c_size_t),
    "engine_metric": (c_bool, c_void_p, c_char_p, c_void_p, _ERROR),
    "engine_set_monitor": (None, c_void_p, MonitorFunction, c_double, c_void_p),
}


class Library:
    """One build of the C library. The builds share their sources, so a problem suits either."""

    def __init__(self, name: str) -> None:
        path = str(resources.files(__package__) / f"libevenarm-engine-{name}.so")
        self.file = ctypes.CDLL(path)
        # The calls on a problem keep the interpreter's lock, so threads can share a problem.
        locked = ctypes.PyDLL(path)
        self._functions = {}
        for short, (result, *arguments) in _SIGNATURES.items():
            function = (self.file if short.startswith("engine_") else locked)[f"evenarm_{short}"]
            function.restype = result
            function.argtypes = arguments
            self._functions[short] = function

    def call(self, name: str, *arguments: object) -> Any:
        """Supplies the last argument of a function that can fail, and raises its error."""
        if _SIGNATURES[name][-1] is not _ERROR:
            return self._functions[name](*arguments)
        error = _Error()
        result = self._functions[name](*arguments, error)
        if not result:
            raise _EXCEPTIONS[error.status](error.message.decode(errors="replace"))
        return result


single = Library("single")


@functools.cache
def with_mpi() -> Library:
    """The build that takes communicators, once it is known to use mpi4py's MPI."""
    from mpi4py import MPI

    advice = "reinstall evenarm_engine with mpi4py's mpicc first on PATH"
    try:
        library = Library("mpi")
    except OSError as error:
        raise EngineError(f"this installation cannot use MPI ({error}); {advice}") from None
    text = ctypes.create_string_buffer(1 << 16)
    library.file.MPI_Get_library_version(text, ctypes.byref(c_int()))
    ours, theirs = (
        " ".join(full.strip("\0").partition("\n")[0].split())
        for full in (text.value.decode(), MPI.Get_library_version())
    )
    if ours != theirs:
        raise EngineError(f'the engine uses "{ours}", but mpi4py uses "{theirs}"; {advice}')
    return library


def version() -> str:
    return str(single.call("version").decode())


def encode(text: str | os.PathLike[str]) -> bytes:
    """C would ignore whatever follows a NUL."""
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else os.fsencode(text)
    if b"\0" in data:
        raise InputError("the text holds a NUL character")
    return data


def natural(value: SupportsIndex, name: str) -> int:
    """ctypes would wrap a number that does not fit an int."""
    number = operator.index(value)
    if not 0 <= number < 2**31:
        raise InputError(f"{name} cannot be {number}")
    return number


def real(value: complex, name: str) -> float:
    """float() would drop the imaginary part of a NumPy number."""
    number = complex(value)
    if number.imag != 0:
        raise InputError(f"{name} must be real, not {value}")
    return number.real
