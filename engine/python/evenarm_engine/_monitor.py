"""Progress and Ctrl-C while the C library runs."""

import contextlib
import functools
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ._library import MonitorFunction

POLL_SECONDS = 0.05
_SIGNALS = signal.valid_signals()


class Progress(NamedTuple):
    """How far a pass is. `terms` are those of this rank."""

    gates_done: int
    gate_count: int
    terms: int


class _StatusLine:
    """On a terminal each line overwrites the previous one; in a log each is a line of its own."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._interval = 0.5 if self._terminal else 5.0
        self._start = self._shown = time.monotonic()

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        if now < self._shown + self._interval:
            return
        self._shown = now
        text = (
            f"evenarm_engine: gate {progress.gates_done} of {progress.gate_count}, "
            f"{progress.terms:,} terms, {now - self._start:.0f} s"
        )
        print(f"\r{text}\x1b[K" if self._terminal else f"{text}\n", end="", file=sys.stderr)
        sys.stderr.flush()

    def clear(self) -> None:
        if self._terminal and self._shown > self._start:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Monitor:
    """Gives Python a turn during a pass, and stops the pass once Python code has raised.

    An exception cannot cross the C library. It is kept, and raised when the call has returned.
    """

    def __init__(self, progress: bool | Callable[[Progress], object]) -> None:
        self._line = _StatusLine() if progress is True and sys.stderr else None
        self._report = progress if callable(progress) else None
        if self._line:
            self._report = self._line.show
        self._raised: list[BaseException] = []

    def _keep_exception(self, function: Callable[..., object], *arguments: object) -> None:
        try:
            function(*arguments)
        except BaseException as exception:
            self._raised.append(exception)

    def _poll(self, gates_done: int, gate_count: int, terms: int, _: object) -> bool:
        # A replay has no progress to report, and gives a count of 0.
        if self._report and gate_count:
            self._keep_exception(self._report, Progress(gates_done, gate_count, terms))
        return not self._raised

    @contextlib.contextmanager
    def watching(self) -> Iterator[object]:
        """Yields the evenarm_monitor for one call of the library."""
        # Python runs a signal's handler as _poll() begins, before any `try` could catch for it.
        in_main = threading.current_thread() is threading.main_thread()
        handlers = {
            number: handler
            for number in (_SIGNALS if in_main else ())
            if callable(handler := signal.getsignal(number))
        }
        try:
            for number, handler in handlers.items():
                signal.signal(number, functools.partial(self._keep_exception, handler))
            yield MonitorFunction(self._poll)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if self._line:
                self._line.clear()
            if self._raised:
                raise self._raised.pop(0) from None
