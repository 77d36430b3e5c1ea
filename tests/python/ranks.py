"""Run by test_engine.py on two ranks."""

import evenarm_engine as ee
import pytest
from mpi4py import MPI
from pytest import approx
from test_engine import chain, repeated

comm = MPI.COMM_WORLD
problem = repeated(chain(), 3)
alone, shared = ee.Engine(problem, threads=1), ee.Engine(problem, comm=comm, threads=1)

assert shared.gradient([0.3])[1] == approx(alone.gradient([0.3])[1])
assert shared.series(2).expectation == approx(alone.series(2).expectation)
terms = dict(shared.operator().items())
assert terms == (approx(dict(alone.operator().items())) if comm.rank == 0 else {})

# A failure on one rank must not leave the other waiting.
with pytest.raises(ee.InputError):
    ee.Engine(problem, "Z99" if comm.rank else "Z0", comm=comm)
with pytest.raises(ee.InputError, match="differ"):
    ee.Engine(problem, f"Z{comm.rank}", comm=comm)
with pytest.raises(ee.StoppedError if comm.rank else ZeroDivisionError):
    ee.expectation(problem, comm=comm, threads=1, progress=lambda _: 1 / comm.rank)

MPI.Finalize()
shared.close()
