"""Run a command's entry point with an injected fault."""

import itertools
import os
import resource
import signal
import sys
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory

from warm_commands import FORK_SERVER

_CHANGES = ("os.mkdir", "os.rename", "shutil.rmtree", "subprocess.Popen")


def run_with_fault(program, *arguments, **fault):
    """The exit status, and all that it printed. See `_run_child` for the faults."""
    with TemporaryDirectory() as directory:
        log = Path(directory) / "log"
        command = [program, *map(str, arguments)]
        process = FORK_SERVER.Process(target=_run_child, args=(command, log), kwargs=fault)
        process.start()
        process.join(300)
        return process.exitcode, log.read_text()


def _run_child(
    command, log, at_change=None, under=None, send=signal.SIGKILL, max_bytes=None, dies=False
):
    """Signal it before its nth change `under` a directory, or stop its writes at `max_bytes`."""
    import torch

    torch.set_num_threads(1)
    os.environ["OMP_NUM_THREADS"] = "1"
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    if max_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if dies else signal.SIG_IGN)
    changes = itertools.count()

    def audit_event(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        is_change = (writes or event in _CHANGES) and str(under) in str(details)
        if is_change and next(changes) == at_change:
            signal.raise_signal(send)

    sys.addaudithook(audit_event)
    sys.argv = command
    [entry] = entry_points(group="console_scripts", name=command[0])
    sys.exit(entry.load()())
