"""Writes a Qiskit circuit as the OpenQASM that the C library reads.

Qiskit's own exporter is not used: it rounds angles that are near a fraction of pi, and cannot write
noise.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._errors import InputError
from ._library import real

# For the name of an instruction, the channels that follow it, each with its probability.
Noise: TypeAlias = Mapping[str, Mapping[str, float]]

# The gates that the C library knows under Qiskit's names.
_BUILT_IN = frozenset(
    "id x y z h s sdg t tdg sx sxdg rx ry rz r p u1 u2 u3 u cx cy cz ch cs csdg csx cp cu1 crx cry "
    "crz cu3 cu swap iswap dcx ecr rxx ryy rzz rzx xx_plus_yy xx_minus_yy ccx ccz cswap "
    "rccx".split()
)
_IDLE = frozenset(("barrier", "delay", "global_phase"))

# Channels are written as Braket's pragmas, whose probability is ours times this factor.
_PRAGMA_FACTORS = {"depolarizing": 0.75, "bit_flip": 1, "phase_flip": 1, "amplitude_damping": 1}

_ROUNDING = 1e-13
_INPUT_PREFIX = "qiskit_"
_PAULIS = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])


def _input_name(name: str) -> str:
    """Qiskit allows any text as a parameter's name, and OpenQASM only an identifier."""
    return _INPUT_PREFIX + re.sub("[^A-Za-z0-9]", lambda match: f"_{ord(match[0]):x}_", name)


def parameter_name(name: str) -> str:
    """Undoes _input_name(), and leaves other names as they are."""
    if not name.startswith(_INPUT_PREFIX):
        return name
    escaped = name.removeprefix(_INPUT_PREFIX)
    return re.sub("_([0-9a-f]{1,5})_", lambda match: chr(int(match[1], 16)), escaped)


def _find_channel(kraus: Sequence[Any]) -> tuple[str, float]:
    """The engine's channel that has the same Pauli transfer matrix as these Kraus operators."""
    matrices = np.array(kraus)
    if matrices.shape[1:] != (2, 2):
        raise InputError("a channel must act on one qubit")
    transfer = np.einsum("iab,kbc,jcd,kad->ij", _PAULIS, matrices, _PAULIS, matrices.conj()) / 2
    x, z = (float(np.clip(transfer[i, i].real, -1, 1)) for i in (1, 3))
    damping = np.diag([1, abs(x), abs(x), x * x])
    damping[3, 0] = 1 - x * x
    for channel, p, expected in (
        ("bit_flip", (1 - z) / 2, np.diag([1, 1, z, z])),
        ("phase_flip", (1 - x) / 2, np.diag([1, x, x, 1])),
        ("depolarizing", 1 - x, np.diag([1, x, x, x])),
        ("amplitude_damping", 1 - x * x, damping),
    ):
        if p <= 1 + _ROUNDING and np.allclose(transfer, expected, rtol=0, atol=_ROUNDING):
            return channel, min(p, 1)
    raise InputError(f"the channel is none of {', '.join(_PRAGMA_FACTORS)}")


class Translation:
    """A circuit's OpenQASM, and for each line the instruction that it came from."""

    def __init__(self, circuit: Any, noise: Noise) -> None:
        from qiskit.circuit import Parameter

        if not isinstance(noise, Mapping) or not all(
            isinstance(channels, Mapping) for channels in noise.values()
        ):
            raise TypeError('noise names gates and their channels: {"cx": {"depolarizing": 0.01}}')
        self._noise = noise
        self._seen = set(_BUILT_IN)
        self._inputs = {old: Parameter(_input_name(old.name)) for old in circuit.parameters}
        self._lines = [f"qubit[{circuit.num_qubits}] q; bit c;"]
        self._lines += (f"input float {new.name};" for new in self._inputs.values())
        self._origins = ["the circuit"] * len(self._lines)
        places = {qubit: index for index, qubit in enumerate(circuit.qubits)}
        for index, instruction in enumerate(circuit.data):
            origin = f"instruction {index} ({instruction.operation.name})"
            try:
                self._write(instruction.operation, [places[q] for q in instruction.qubits])
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
            self._origins += [origin] * (len(self._lines) - len(self._origins))
        for name in noise.keys() - self._seen:
            raise InputError(f'there is noise for "{name}", but the circuit has no such gate')
        self.text = "\n".join(self._lines) + "\n"

    def locate(self, error: InputError) -> InputError:
        """Names instructions where the C library's message names lines of the text."""
        message = re.sub(
            r"^problem:(\d+)(?::\d+)?|(?<=on )line (\d+)",
            lambda match: self._origins[int(match[1] or match[2]) - 1],
            str(error),
        )
        return InputError(message.replace(" on instruction ", " in instruction "))

    def _angle(self, value: Any) -> str:
        if not getattr(value, "parameters", None):
            return repr(real(value, "an angle"))
        text = str(value.subs({old: self._inputs[old] for old in value.parameters}))
        return re.sub(r"\ba(sin|cos|tan)\(", r"arc\1(", text).replace("Abs(", "abs(")

    def _write_channel(self, channel: str, p: float, qubit: int) -> None:
        if channel not in _PRAGMA_FACTORS:
            raise InputError(f'unknown channel "{channel}"; there are {", ".join(_PRAGMA_FACTORS)}')
        if not 0 <= p <= 1:
            raise InputError(f"the probability of {channel} must be from 0 to 1, not {p}")
        scaled = float(p) * _PRAGMA_FACTORS[channel]
        self._lines.append(f"#pragma braket noise {channel}({scaled!r}) q[{qubit}]")

    def _write_noise(self, name: str, qubits: list[int]) -> None:
        self._seen.add(name)
        for channel, p in self._noise.get(name, {}).items():
            for qubit in qubits:
                self._write_channel(channel, p, qubit)

    def _write(self, operation: Any, qubits: list[int]) -> None:
        name = operation.name
        # A user's gate may have any name, so a name counts only for Qiskit's own classes.
        kind = getattr(operation, "base_class", type(operation))
        own = kind.__module__.startswith("qiskit.") and kind.__name__ not in (
            "Gate",
            "ControlledGate",
            "Instruction",
        )
        operands = ", ".join(f"q[{qubit}]" for qubit in qubits)
        if getattr(operation, "condition", None) is not None or hasattr(operation, "blocks"):
            raise InputError("control flow is not supported; the circuit must be a list of gates")
        if own and name == "measure":
            self._write_noise(name, qubits)
            self._lines.append(f"c = measure {operands};")
            return
        if own and (name in _BUILT_IN or name == "reset"):
            angles = ", ".join(map(self._angle, operation.params))
            self._lines.append(f"{name}({angles}) {operands};" if angles else f"{name} {operands};")
        elif name == "kraus" and operation.definition is None:
            self._write_channel(*_find_channel(operation.params), qubits[0])
        elif not (own and name in _IDLE):
            self._write_definition(operation, qubits)
        self._write_noise(name, qubits)

    def _write_definition(self, operation: Any, qubits: list[int]) -> None:
        if hasattr(operation, "to_instruction"):
            operation = operation.to_instruction()
        definition = getattr(operation, "definition", None)
        if definition is None:
            raise InputError(f'"{operation.name}" has no definition; transpile the circuit first')
        places = dict(zip(definition.qubits, qubits, strict=True))
        for instruction in definition.data:
            self._write(instruction.operation, [places[q] for q in instruction.qubits])
