"""Call one fairseq command's entry point many times, to import torch only once.

Reads argument lists as JSON, and prints each call's output and exit message as JSON.
"""

import contextlib
import importlib
import io
import json
import sys

if __name__ == "__main__":
    command = sys.argv[1]
    module = importlib.import_module(f"fairseq_cli.{command}")
    results = []
    for arguments in json.load(sys.stdin):
        sys.argv, error = [f"fairseq-{command}", *arguments], None
        with contextlib.redirect_stdout(output := io.StringIO()):
            try:
                module.cli_main()
            except SystemExit as stop:
                error = str(stop.code)
        results.append([output.getvalue(), error])
    print(json.dumps(results))
