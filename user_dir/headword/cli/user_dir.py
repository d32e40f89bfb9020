"""Print the path to give fairseq's --user-dir."""

import argparse

from headword.core.package import USER_DIR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no arguments."""


def run(options: argparse.Namespace) -> None:
    print(USER_DIR)
