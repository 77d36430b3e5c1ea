"""The package's exceptions and warnings."""


class EngineError(Exception):
    """The base of the exceptions that the engine raises."""


class InputError(EngineError, ValueError):
    """A file or an argument was refused. The problem or engine is still usable."""


class IncompleteError(EngineError, RuntimeError):
    """Memory ran out, or an exchange failed its check. The engine can only be closed."""


class StoppedError(EngineError):
    """Another rank was interrupted. The engine is still usable."""


class TruncationWarning(RuntimeWarning):
    """The value is probably wrong, because the limits are too strict."""
