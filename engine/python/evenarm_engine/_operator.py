"""An evolved operator, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError


@dataclass(frozen=True, eq=False)
class Operator:
    """A sum of terms, in no set order.

    Row i of `bits` is the term of `coeffs[i]`, packed with the lowest bit first. Bit 2j is X on
    site j, bit 2j + 1 is Z, and Y is both; a Majorana factor m is bit m.
    """

    basis: str
    sites: int
    coeffs: NDArray[np.float64]
    bits: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.coeffs)

    def _unpack(self, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.unpackbits(bits, axis=-1, count=2 * self.sites, bitorder="little")

    def items(self) -> Iterator[tuple[str, float]]:
        """Each term as text, such as "X0 Z3" or "m0 m5", with its coefficient."""
        for row, coeff in zip(self.bits, self.coeffs, strict=True):
            bits = self._unpack(row)
            if self.basis == "majorana":
                factors = [f"m{index}" for index in np.flatnonzero(bits)]
            else:
                codes = bits[0::2] + 2 * bits[1::2]
                factors = [f"{'IXZY'[codes[site]]}{site}" for site in np.flatnonzero(codes)]
            yield " ".join(factors) or "I", float(coeff)

    def to_qiskit(self) -> Any:
        """The operator as a SparsePauliOp."""
        from qiskit.quantum_info import PauliList, SparsePauliOp

        if self.basis != "pauli":
            raise InputError("only an operator in the Pauli basis can become a SparsePauliOp")
        if len(self) == 0:
            return SparsePauliOp("I" * self.sites, 0)
        bits = self._unpack(self.bits).astype(bool)
        return SparsePauliOp(PauliList.from_symplectic(bits[:, 1::2], bits[:, 0::2]), self.coeffs)
