"""The package by itself, against closed forms."""

import copy
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import evenarm_engine as ee
import numpy as np
import pytest
from evenarm_engine import _monitor
from pytest import approx

PROBLEMS = Path(__file__).parents[2] / "campaigns" / "problems"
ANSATZ = "input float a; input float b; qubit[2] q; ry(a) q[0]; rx(2 * b) q[1];"


def chain(sites=6):
    problem = ee.Problem(sites)
    angle = problem.add_parameter(0.4)
    for site in range(sites):
        problem.add_gate(f"X{site}", parameter=angle)
        problem.add_gate(f"Z{site} Z{(site + 1) % sites}", 0.7)
    problem.set_observable({"Z0": 0.5, "Y1 Z2": -2, "I": 0.25})
    return problem


def repeated(problem, steps):
    problem.repeat(steps)
    return problem


def test_importing_loads_neither_mpi_nor_other_packages():
    code = """if True:
        import sys, evenarm_engine as ee
        assert ee.expectation("qubit q; x q;", "Z0") == -1
        assert not {"qiskit", "openfermion", "mpi4py", "scipy"} & set(sys.modules)
        assert "libmpi" not in open("/proc/self/maps").read()"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_files_and_their_limits():
    path = PROBLEMS / "kicked-ising.json"
    problem = ee.Problem.load(path)
    assert (problem.basis, problem.sites, problem.max_weight) == ("pauli", 127, 8)
    for circuit in (problem, path, str(path), path.read_text()):
        assert ee.expectation(circuit, min_coeff=1e-3) == approx(0.25913944282742546)
    assert problem.min_coeff == 5e-5
    problem.min_coeff = None
    assert (problem.min_coeff, problem.max_weight) == (None, 8)


@pytest.mark.parametrize(
    "given", [[0.3, 0.1], np.array([0.3, 9, 0.1])[::2], {"b": 0.1, "a": 0.3}], ids=str
)
def test_gradient(given):
    engine = ee.Engine(ANSATZ, "Z0 + 3 Z1")
    energy, gradient = engine.gradient(given)
    assert energy == approx(math.cos(0.3) + 3 * math.cos(0.2))
    assert energy == approx(engine.energy(given)) == engine.expectation(given)
    assert gradient == approx([-math.sin(0.3), -6 * math.sin(0.2)])


def test_a_graph_follows_the_parameters_until_it_is_fixed():
    engine = ee.Engine(repeated(chain(), 3), min_coeff=0.01)
    value = engine.expectation([0.9])
    engine.gradient([0.15])
    assert engine.gradient([0.9])[0] == approx(value, abs=1e-12)
    engine.build_graph([0.15])
    assert abs(engine.energy([0.9]) - value) > 1e-4


@pytest.mark.parametrize("checkpoints", [3, "auto"])
def test_checkpoints_give_the_same_gradient(checkpoints):
    problem = repeated(chain(), 3)
    energy, gradient = ee.Engine(problem).gradient([0.3])
    engine = ee.Engine(problem, checkpoints=checkpoints, memory_limit="1GiB")
    engine.gradient([0.1])
    again, slopes = engine.gradient([0.3])
    assert (again, *slopes) == approx((energy, *gradient))


def test_series_and_each():
    problem = chain()
    result = ee.series(problem, steps=3, each=True)
    assert list(result.step) == [1, 2, 3]
    assert result.expectation == approx([ee.expectation(repeated(chain(), n)) for n in (1, 2, 3)])
    assert result.expectation == approx(ee.series(problem, steps=3).expectation)
    assert problem.observable == (("Z0", 0.5), ("Y1 Z2", -2), ("I", 0.25))
    alone = [ee.expectation(problem, term) for term, _ in problem.observable]
    assert result.each[0] == approx(alone)
    assert ee.Engine(problem).each() == approx(alone)


@pytest.mark.parametrize(
    "state, sites", [("odd", (1, 3, 5, 7, 9, 11)), ([], ()), (np.array([10, 11]), (10, 11))]
)
def test_states(state, sites):
    problem = ee.Problem(12)
    problem.set_state(state)
    with pytest.raises(ee.InputError, match="out of range"):
        problem.set_state([0, 12])
    assert problem.state == sites
    assert ee.expectation(ee.Problem(12), "Z11", state=state) == (-1 if sites else 1)


def test_an_operator_is_read_back_and_continued():
    engine = ee.Engine(chain())
    engine.expectation()
    operator = engine.operator()
    assert len(operator) == engine.metric("terms")
    twice = ee.expectation(repeated(chain(), 2))
    assert ee.expectation(chain(), operator) == approx(twice)
    assert engine.continue_with(chain()) == approx(twice)


def test_budgets():
    problem = repeated(chain(), 6)
    exact = ee.Engine(problem)
    engine = ee.Engine(problem, max_terms=1e3)
    assert engine.expectation() == approx(exact.expectation(), abs=0.1)
    assert engine.metric("terms") <= 1000 < exact.metric("terms")
    assert engine.metric("final_min_coeff") > 0 and engine.metric("dropped_norm") > 0
    engine = ee.Engine(problem, min_coeff=1e-3, drop_small=True)
    engine.expectation()
    assert np.abs(engine.operator().coeffs).min() > 1e-3


def test_noise_with_a_gradient():
    problem = ee.Problem.parse(ANSATZ)
    problem.add_channel("depolarizing", 0, 0.25)
    energy, gradient = ee.Engine(problem, "Z0").gradient([0.3, 0])
    assert (energy, gradient[0]) == approx((0.75 * math.cos(0.3), -0.75 * math.sin(0.3)))


def test_gates_are_appended():
    problem = ee.Problem.parse(ANSATZ)
    problem.append("input float a; qubit q; ry(a) q;")
    problem.add_gate("Y0", parameter=problem.add_parameter(0.1), scale=3)
    assert problem.parameter_names == ["a", "b", "p2"]
    assert ee.expectation(problem, "Z0", {"a": 0.2, "b": 0}) == approx(math.cos(0.7))
    copy.deepcopy(problem).repeat(2)
    assert problem.gate_count == 4


def test_a_doubtful_value_warns_at_the_callers_line():
    with pytest.warns(ee.TruncationWarning, match="truncation left") as caught:
        ee.expectation("qubit[2] q; rxx(pi/2) q[0], q[1];", "Z0", max_weight=1)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "message, call",
    [
        ("missing.json", lambda: ee.Problem.load("missing.json")),
        ("NUL", lambda: ee.expectation(chain(), "Z0\0 + Z1")),
        ("nothing to measure", lambda: ee.Engine(ANSATZ)),
        ('"a" needs', lambda: ee.expectation(ANSATZ, "Z0")),
        ('"b" needs', lambda: ee.expectation(ANSATZ, "Z0", [0, math.inf])),
        ("expected 2", lambda: ee.expectation(ANSATZ, "Z0", [1])),
        ('no parameter "c"', lambda: ee.expectation(ANSATZ, "Z0", {"c": 1})),
        ("real", lambda: ee.expectation(ANSATZ, "Z0", np.array([1j, 0]))),
        ("real", lambda: chain().add_gate("X0", np.complex128(1j))),
        ("4294967296", lambda: chain().add_channel("bit_flip", 2**32, 0.1)),
        ("parameter cannot be -1", lambda: chain().add_gate("X0", parameter=-1)),
        ("min_coeff", lambda: ee.Engine(chain(), min_coeff=math.nan)),
        ("unknown setting", lambda: ee.Engine(chain(), min_coef=1)),
        ("steps", lambda: ee.series(chain(), steps=0)),
        ("bits", lambda: chain().set_state([False, True])),
        ("no evolved operator", lambda: ee.Engine(chain()).operator()),
    ],
)
def test_bad_input_is_refused(message, call):
    with pytest.raises(ee.InputError, match=message):
        call()


def test_handles_cannot_be_misused():
    engine = ee.Engine(chain(), progress=lambda _: engine.close())
    with engine, pytest.raises(ee.EngineError, match="busy"):
        engine.expectation()
    with pytest.raises(ee.EngineError, match="closed"):
        engine.expectation()
    for thing in (engine, chain()):
        with pytest.raises(TypeError, match="pickled"):
            pickle.dumps(thing)


def test_a_lack_of_memory_is_an_exception():
    with pytest.raises(ee.IncompleteError, match="out of memory"):
        ee.expectation(repeated(chain(8), 6), memory_limit="10 KiB")


def test_ctrl_c_stops_a_pass_and_the_engine_goes_on():
    started = threading.Event()

    def interrupt():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    # Unless it is stopped, this series takes minutes.
    engine = ee.Engine(chain(9), progress=lambda _: started.set())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        engine.series(100_000)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert engine.expectation() == approx(ee.expectation(chain(9)))


def test_progress_goes_to_a_function_which_may_raise():
    seen = []
    ee.expectation(chain(), progress=seen.append)
    assert 0 < seen[0].gates_done <= seen[0].gate_count == 12
    with pytest.raises(ZeroDivisionError):
        ee.expectation(chain(), progress=lambda _: 1 / 0)


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_pass_shows_progress(progress, monkeypatch, capsys):
    class SlowClock:
        monotonic = iter(range(0, 10**6, 10)).__next__

    monkeypatch.setattr(_monitor, "time", SlowClock)
    ee.expectation(chain(), progress=progress)
    assert (" of 12, " in capsys.readouterr().err) == progress


def test_an_engine_works_outside_the_main_thread():
    values = []
    thread = threading.Thread(target=lambda: values.append(ee.expectation(chain())))
    thread.start()
    thread.join()
    assert values == approx([ee.expectation(chain())])


def test_several_ranks():
    script = Path(__file__).with_name("ranks.py")
    command = ["mpirun", "--oversubscribe", "-n", "2", sys.executable, "-m", "mpi4py", script]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    subprocess.run(command, env=os.environ | as_root, check=True, timeout=120)


def test_a_key_must_be_one_term():
    with pytest.raises(ee.InputError, match="must be one term"):
        ee.expectation(ee.Problem(2), {"Z0 + Z1": 2})


def test_the_name_of_an_observable_file_must_be_a_path(tmp_path):
    path = tmp_path / "sum.txt"
    path.write_text("2 Z0")
    with pytest.raises(ee.InputError, match=r"give a pathlib\.Path"):
        ee.expectation(ee.Problem(1), str(path))
    assert ee.expectation(ee.Problem(1), path) == 2
