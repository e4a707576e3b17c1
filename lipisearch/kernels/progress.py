"""Telling the user that kernels are being compiled, for as long as it lasts."""

import logging
import time

SECONDS_BETWEEN_LINES = 10


class CompilerProgress:
    def __init__(self) -> None:
        self._count, self._start, self._told = 0, 0.0, 0.0

    def starting(self, is_kept: bool) -> None:
        """Note that a kernel starts to compile. `is_kept` says whether it will be kept on disk."""
        now, log = time.monotonic(), logging.getLogger(__name__)
        if not self._count:
            self._start = self._told = now
            advice = "Set NUMBA_CACHE_DIR to a writable folder to keep them."
            log.info(
                "Compiling kernels. %s", "This happens once per install." if is_kept else advice
            )
        elif now - self._told >= SECONDS_BETWEEN_LINES:
            self._told = now
            log.info("Compiling kernels: %d so far, in %.0f s.", self._count, now - self._start)
        self._count += 1
