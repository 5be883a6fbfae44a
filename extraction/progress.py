"""How long work reports where it is. A callback may raise to stop the work."""

import sys
import time
from collections.abc import Callable

Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    return


class PrintedProgress:
    """Writes to standard error at each new stage, and every few seconds within one."""

    def __init__(self, seconds: float = 10) -> None:
        self._seconds, self._stage, self._printed = seconds, "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or time.monotonic() - self._printed > self._seconds:
            print(f"{stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            self._stage, self._printed = stage, time.monotonic()
