"""Turn tables of clues and answers, or of questions, into a directory that fairseq trains on."""

import argparse
from pathlib import Path

from headword.cli.common import add_split_argument, parse_positive_integer, require_training_extra
from headword.core.errors import HeadwordError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A table is TSV, CSV or JSON Lines, plain or compressed (.gz, .bz2, .xz), with a column "
        "named clue, gloss or definition and one named answer, head or word."
    )
    parser.add_argument(
        "--task",
        choices=("definition_modeling", "cloze"),
        default="definition_modeling",
        help="cloze takes tables of document, query and answer, or a directory of .question files",
    )
    for split, purpose in (("train", "train"), ("valid", "tune"), ("test", "report")):
        add_split_argument(parser, split, f"rows to {purpose} on")
    parser.add_argument(
        "--auxiliary",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="TABLE",
        help="rows that train only the network, and not the counts or the clue memory",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="directory to write")
    parser.add_argument(
        "--tokenizer",
        metavar="NAME",
        help="bpe (default), word, or the name or directory of a BERT-family checkpoint",
    )
    parser.add_argument(
        "--vocab-size",
        type=parse_positive_integer,
        metavar="N",
        help="symbols to learn (default: up to 10,000 for bpe, 100,000 for word, 25,000 for cloze)",
    )
    parser.add_argument(
        "--vocab-from",
        type=Path,
        metavar="DIR",
        help="keep the vocabulary and answers of that prepared or model directory, to fine-tune",
    )
    parser.add_argument(
        "--restore-breaks",
        action="store_true",
        help="guess the word breaks that no file gives (AREWE: are we); needs large data",
    )
    parser.add_argument(
        "--candidates",
        type=Path,
        metavar="LIST",
        help="words to add to the lexicon, although no training row has them",
    )
    parser.add_argument(
        "--phrases", type=Path, metavar="LIST", help="sayings and titles to complete blanks from"
    )


def run(options: argparse.Namespace) -> None:
    require_training_extra()
    is_cloze, tokenizer = options.task == "cloze", options.tokenizer or "bpe"
    if not options.train and (is_cloze or options.auxiliary or not options.vocab_from):
        raise HeadwordError("--train is required")
    if options.vocab_from and (options.vocab_size or options.tokenizer):
        raise HeadwordError("--vocab-from excludes --tokenizer and --vocab-size")
    if is_cloze:
        from headword.data.prepare_cloze import prepare_cloze

        lists = options.candidates or options.phrases or options.auxiliary
        if options.restore_breaks or lists or tokenizer not in ("bpe", "word"):
            raise HeadwordError(
                "--task cloze takes no --tokenizer, --restore-breaks, --candidates, --phrases "
                "or --auxiliary"
            )
        files = {"train": options.train, "valid": options.valid, "test": options.test}
        prepare_cloze(files, options.vocab_size, options.vocab_from, options.out)
        return
    from headword.data.prepare import PrepareConfig, prepare_data

    if options.vocab_size and tokenizer not in ("bpe", "word"):
        raise HeadwordError("--vocab-size does not apply to a pretrained tokenizer")
    config = PrepareConfig(
        options.train,
        options.valid,
        options.test,
        tokenizer,
        options.vocab_size,
        options.restore_breaks,
        options.candidates,
        options.auxiliary,
        options.phrases,
        options.vocab_from,
    )
    prepare_data(config, options.out)
