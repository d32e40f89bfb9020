"""`headword prepare`: clean, tokenise, build the lexicon and binarize."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from headword.core.alphabet import SYMBOLS, encode_answer
from headword.core.errors import HeadwordError, quote_text
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.core.limits import MAX_CLUE_TOKENS
from headword.core.text import extract_letters, format_display
from headword.core.tokenizers import TOKENIZERS, ClueTokenizer
from headword.data.base_directory import BaseDirectory
from headword.data.binarize import binarize_file
from headword.data.cleaning import CleaningStats, TrainingSet, compute_pair_key, read_held_out
from headword.data.lexicon_builder import (
    build_lexicon,
    count_answers,
    select_common_words,
    write_phrases,
)
from headword.data.prepared_directory import (
    PREPARED_FORMAT,
    SOURCE_LANGUAGE,
    TARGET_LANGUAGE,
    PreparedDirectory,
    get_pairs_path,
)
from headword.data.vocabulary import fetch_tokenizer, learn_tokenizer, write_dictionary
from headword.data.word_breaks import has_word_breaks
from headword.io.manifest import TEXT_DIRECTORY
from headword.io.output_directories import check_inputs_outside
from headword.io.pairs import Pair
from headword.io.vocabulary_files import (
    COMMON_WORDS_FILE,
    COUNTS_FILE,
    LEXICON_FILE,
    PHRASES_FILE,
    VARIANTS_FILE,
)
from headword.io.word_lists import read_written_words

logger = logging.getLogger(__name__)

_HEAD_DICTIONARY = f"dict.{TARGET_LANGUAGE}.txt"
_MAX_MERGES_LISTED = 20


@dataclass(frozen=True)
class PrepareConfig:
    train: Sequence[Path]
    valid: Sequence[Path]
    test: Sequence[Path]
    tokenizer: str = "bpe"  # bpe, word, or the name of a pretrained checkpoint
    vocabulary_size: int | None = None
    restore_breaks: bool = False
    candidates: Path | None = None  # a list of more answers for the lexicon
    auxiliary: Sequence[Path] = ()  # more training rows, for the network alone
    phrases: Path | None = None  # a list of more phrases to complete blanks from
    base: Path | None = None  # a prepared or model directory whose vocabulary is kept


def prepare_data(
    config: PrepareConfig,
    out: Path,
    add_files: Callable[[PreparedDirectory], None] | None = None,
) -> None:
    """`add_files` may write more into the directory before it replaces `out`."""
    tables = [*config.train, *config.auxiliary, *config.valid, *config.test]
    inputs = [*tables, config.candidates, config.phrases]
    for path in inputs:
        if path and not path.exists():
            raise HeadwordError(f"cannot read {path}: No such file")
    check_inputs_outside(out, config.base, *inputs)
    base = BaseDirectory(config.base) if config.base else None
    kind = config.tokenizer if config.tokenizer in ("bpe", "word") else "pretrained"
    splits: dict[str, int] = {}
    fields: dict[str, Any] = {
        "tokenizer": base.files.manifest["tokenizer"] if base else kind,
        "tokenizer_name": base.files.manifest.get("tokenizer_name", "")
        if base
        else config.tokenizer,
        "sources": [path.name for path in chain(config.train, config.auxiliary)],
        "splits": splits,
    }
    with PREPARED_FORMAT.open_for_writing(out, fields) as directory:
        if base:
            base.files.copy_vocabulary(directory)
        elif kind == "pretrained":
            fetch_tokenizer(config.tokenizer, directory)
        splits.update(_write_text(config, fields["tokenizer"], base, directory))
        if splits:
            logger.info("Binarizing with fairseq-preprocess")
            binarize_file(
                directory, "definition_modeling", SOURCE_LANGUAGE, TARGET_LANGUAGE, splits
            )
        if add_files:
            PREPARED_FORMAT.write_manifest(directory, fields)
            add_files(PreparedDirectory(directory))
    logger.info(f"Prepared {out}")


def _write_text(
    config: PrepareConfig, kind: str, base: BaseDirectory | None, directory: Path
) -> dict[str, int]:
    logger.info("Reading and cleaning")
    training = TrainingSet(config.train, config.auxiliary)
    files = {"valid": config.valid, "test": config.test}
    tallies = {split: CleaningStats() for split, paths in files.items() if paths}
    held_out = {split: read_held_out(files[split], training, tallies[split]) for split in tallies}

    logger.info("Building the lexicon")
    lexicon = _write_lexicon(training, config, base, directory)
    logger.info("Tokenising")
    if kind != "pretrained" and not base:
        learn_tokenizer(kind, training.clues, config.vocabulary_size, directory)
    tokenizer = TOKENIZERS[kind](directory)
    write_dictionary(directory / _HEAD_DICTIONARY, SYMBOLS)
    (directory / TEXT_DIRECTORY).mkdir()

    sizes = {}
    if config.train:
        kept, sizes["train"] = _apply_lexicon_breaks(training, lexicon), len(training.clues)
        progress = tqdm(kept, "train", sizes["train"], leave=False, unit=" rows", disable=None)
        sources = [*config.train, *config.auxiliary]
        _write_split(directory, "train", progress, tokenizer, sources, training.stats)
        logger.info(
            f"train: {training.rows_read:,} rows read, {sizes['train']:,} distinct pairs kept"
        )
    for line in training.stats.format_lines():
        logger.info(line)
    if merged := training.find_merged_answers():
        logger.info(
            f"  {len(merged):,} groups of answers merged, as only letters and digits are kept:"
        )
        for group in merged[:_MAX_MERGES_LISTED]:
            logger.info(f"    {', '.join(map(quote_text, group))}")
    added = f" ({len(lexicon) - len(base.files.lexicon):,} new)" if base else ""
    logger.info(
        f"  {len(lexicon):,} answers in the lexicon{added}, {len(tokenizer.symbols):,} clue symbols"
    )

    for split, pairs in held_out.items():
        paths = files[split]
        _write_split(directory, split, pairs, tokenizer, paths, tallies[split])
        sizes[split] = len(pairs)
        logger.info(f"{split}: {_measure_overlap(pairs, lexicon)}")
        for line in tallies[split].format_lines():
            logger.info(line)
        # Not for valid: fairseq-train refuses a directory with validation splits that it would
        # ignore.
        for source in range(len(paths) if split == "test" and len(paths) > 1 else 0):
            name, part = f"{split}{source + 1}", [p for p in pairs if p.source == source]
            _write_split(directory, name, part, tokenizer, paths, CleaningStats())
            sizes[name] = len(part)
            logger.info(f"{name} ({paths[source].name}): {_measure_overlap(part, lexicon)}")
    if len(held_out) == 2:
        valid, test = ([compute_pair_key(p.clue, p.answer) for p in held_out[s]] for s in held_out)
        logger.info(f"{sum(map(set(valid).__contains__, test)):,} test rows are also in valid")
    return sizes


def _write_lexicon(
    training: TrainingSet, config: PrepareConfig, base: BaseDirectory | None, directory: Path
) -> Lexicon:
    listed = read_written_words(config.candidates) if config.candidates else []
    lexicon = build_lexicon(training, listed, config.restore_breaks)
    lexicon = base.extend_lexicon(lexicon) if base else lexicon
    counts = count_answers(training.forms[: len(config.train)], lexicon)
    phrases = read_written_words(config.phrases) if config.phrases else []
    if base:
        counts = base.extend_counts(counts, lexicon)
        indexed = (pair for pair in training.iterate_pairs() if pair.source < len(config.train))
        base.write_extension(indexed, lexicon, directory)
        if phrases:
            phrases += (base.files.phrases or b"").decode().splitlines()
    else:
        common_words = select_common_words(training.clues, lexicon)
        (directory / COMMON_WORDS_FILE).write_bytes(common_words.lines)
    forms = chain(*training.forms, map(format_display, listed))
    if base and (inherited := base.files.lexicon.variants):
        forms = chain(forms, inherited.displays)
    (directory / VARIANTS_FILE).write_bytes(lexicon.select_variants(forms).lines)
    if phrases or not base:
        write_phrases(directory / PHRASES_FILE, phrases, lexicon)
    (directory / LEXICON_FILE).write_bytes(lexicon.cased_lines)
    np.savez_compressed(directory / COUNTS_FILE, counts=counts)
    return lexicon


def _apply_lexicon_breaks(training: TrainingSet, lexicon: Lexicon) -> Iterator[Pair]:
    """Rows of files that drop word breaks take the lexicon's, so that the decoder learns them."""
    trusted = [has_word_breaks(forms) for forms in training.forms]
    forms = {extract_letters(display): display for display in lexicon.displays}
    for clue, answer, times, source in training.iterate_pairs():
        yield Pair(clue, answer if trusted[source] else forms.get(answer, answer), times, source)


def _write_split(
    directory: Path,
    split: str,
    pairs: Iterable[Pair],
    tokenizer: ClueTokenizer,
    paths: Sequence[Path],
    stats: CleaningStats,
) -> None:
    text = directory / TEXT_DIRECTORY
    with (
        get_pairs_path(directory, split).open("w", encoding="utf-8") as table,
        (text / f"{split}.{SOURCE_LANGUAGE}").open("w", encoding="utf-8") as glosses,
        (text / f"{split}.{TARGET_LANGUAGE}").open("w", encoding="utf-8") as heads,
    ):
        table.write("\t".join(Pair._fields) + "\n")
        for pair in pairs:
            pieces = tokenizer.tokenize(pair.clue)
            if len(pieces) > MAX_CLUE_TOKENS:
                stats.add(f"had the clue cut to {MAX_CLUE_TOKENS} tokens", paths[pair.source])
            table.write("\t".join(map(str, pair)) + "\n")
            glosses.write(" ".join(pieces[:MAX_CLUE_TOKENS]) + "\n")
            heads.write(encode_answer(pair.answer) + "\n")


def _measure_overlap(pairs: Sequence[Pair], lexicon: Lexicon) -> str:
    seen = sum(pair.times_in_training > 0 for pair in pairs)
    entries = lexicon.find(encode_words(extract_letters(pair.answer) for pair in pairs))
    known = np.count_nonzero(entries != ABSENT)
    return (
        f"{len(pairs):,} rows, all kept; overlap with train: {seen:,} pairs "
        f"({seen / len(pairs):.0%}), {known:,} answers ({known / len(pairs):.0%})"
    )
