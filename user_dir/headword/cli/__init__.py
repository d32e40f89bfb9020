"""The `headword` command. Each subcommand imports what it needs only when it runs."""

import argparse
import io
import logging
import sys
from collections.abc import Sequence

from headword.cli import (
    calibrate,
    checkpoint,
    cloze,
    define,
    export,
    grid,
    prepare,
    score,
    serve,
    solve,
    user_dir,
)
from headword.cli.common import configure_logging
from headword.core.errors import HeadwordError
from headword.core.package import VERSION
from headword.io.signals import install_exit_handlers
from headword.io.text_files import add_encoding_argument, use_encoding

logger = logging.getLogger(__name__)

_COMMANDS = (
    solve,
    define,
    grid,
    cloze,
    serve,
    prepare,
    score,
    calibrate,
    checkpoint,
    export,
    user_dir,
)


def main(arguments: Sequence[str] | None = None) -> int:
    install_exit_handlers()
    configure_logging()
    parser = argparse.ArgumentParser(prog="headword", description="Describe a word, get the word.")
    parser.add_argument("--version", action="version", version=f"headword {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run, encoding=None)
        if module not in (export, user_dir):  # which read no text
            add_encoding_argument(command)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # the locale may not encode a title or a name
        sys.stdout.reconfigure(errors="replace")
    try:
        with use_encoding(options.encoding):
            status: int = options.run(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (HeadwordError, OSError) as error:
        logger.error(f"headword: error: {error}")
        return 1
    except MemoryError:
        logger.error("headword: error: out of memory")
        return 1
    return status
