"""Exit without a traceback on SIGINT or a closed pipe."""

import atexit
import logging
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import TracebackType
from typing import Any

_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as shells report SIGINT and SIGPIPE


def install_exit_handlers() -> None:
    """The handlers are process-wide, so library code must not call this."""
    show, interrupts = sys.excepthook, []

    def raise_interrupt(*signalled: Any) -> None:
        interrupts.append(True)  # native code that is loading may turn it into another error
        raise KeyboardInterrupt

    def report_exception(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if interrupts or kind is BrokenPipeError:
            traceback.clear_frames(trace)  # which closes generators, and so cancels their threads
            sys.exit(_INTERRUPTED if interrupts else _PIPE_CLOSED)
        show(kind, error, trace)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, raise_interrupt)
    sys.excepthook = report_exception
    logging.raiseExceptions = False  # training outlives the reader of its log
    atexit.register(_flush_output)


def _flush_output() -> None:
    """Python flushes again at exit, and would report the closed pipe."""
    with suppress(ValueError):
        try:
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
