"""Run a console script in a fork of a process that has already imported its libraries.

Importing torch takes longer than most test commands run. headword and fairseq are not preloaded,
so each command still imports them in its own order.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_PRELOADED = ["torch", "torch._dynamo", "torch.onnx", "sklearn.metrics", "sacrebleu", "sacremoses"]
FORK_SERVER = multiprocessing.get_context("forkserver")
FORK_SERVER.set_forkserver_preload(_PRELOADED)


def run_script(command, directory, cwd):
    for descriptor, mode in enumerate("rww"):
        with (directory / str(descriptor)).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    sys.argv = command
    try:
        runpy.run_path(command[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()


def run_warm(command, stdin, cwd, timeout):
    with tempfile.TemporaryDirectory() as name:
        directory, encoding = Path(name), {"encoding": "utf-8", "errors": "surrogateescape"}
        (directory / "0").write_text(stdin, **encoding)
        process = FORK_SERVER.Process(target=run_script, args=(command, directory, cwd))
        process.start()
        process.join(timeout)
        process.kill()
        stdout, stderr = ((directory / name).read_text(**encoding) for name in "12")
    return subprocess.CompletedProcess(command, process.exitcode, stdout, stderr)
