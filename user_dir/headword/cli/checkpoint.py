"""Write a model as a checkpoint and its data directory, for fairseq's commands."""

import argparse
import logging
from pathlib import Path

from headword.cli.common import add_split_argument, import_plugin

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the data directory to write, with checkpoint.pt in it",
    )
    parser.add_argument(
        "--model",
        type=Path,
        metavar="DIR",
        help="a directory from `headword export` (default: shipped)",
    )
    for split, command in (("valid", "validate"), ("test", "generate")):
        add_split_argument(parser, split, f"rows for fairseq-{command}")
    parser.add_argument("--user-dir", metavar="DIR", help="for an architecture of your own")


def run(options: argparse.Namespace) -> None:
    import_plugin(options)
    from headword.data.prepare import PrepareConfig, prepare_data
    from headword.io.manifest import translate_read_errors
    from headword.io.model_directory import MODEL_FORMAT, ModelDirectory
    from headword.plugin.export.checkpoint import CHECKPOINT_FILE, write_checkpoint
    from headword.runtime.model import SHIPPED_MODEL

    path = options.model or SHIPPED_MODEL
    with translate_read_errors(path, MODEL_FORMAT):
        source = ModelDirectory(path)
    config = PrepareConfig([], options.valid, options.test, base=path)
    prepare_data(config, options.out, lambda data: write_checkpoint(source, data, options.out))
    logger.info(f"Wrote {options.out / CHECKPOINT_FILE}")
