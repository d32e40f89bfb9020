"""`headword prepare --task cloze`. Questions are streamed, so memory does not limit them."""

import logging
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from headword.cloze.choices import parse_choices
from headword.cloze.passage import Document, Passage
from headword.cloze.questions import QuestionRow, read_questions
from headword.cloze.tokens import BLANK, MARKER, is_marker
from headword.cloze.vocabulary import ENTITY_SYMBOLS, SEPARATOR, VOCABULARY_FILE, Vocabulary
from headword.core.errors import HeadwordError
from headword.data.binarize import binarize_file
from headword.data.cleaning import CleaningStats
from headword.data.cloze_directory import (
    CLOZE_FORMAT,
    SOURCE_LANGUAGE,
    TARGET_LANGUAGE,
    ClozeDirectory,
    Entry,
)
from headword.data.prepared_directory import get_pairs_path
from headword.data.vocabulary import write_dictionary
from headword.io.manifest import TEXT_DIRECTORY
from headword.io.output_directories import check_inputs_outside

logger = logging.getLogger(__name__)

VOCABULARY_SIZE = 25_000
_UNKNOWN_ANSWER = "<unk>"
_MARKERS = {f"{MARKER}{number}" for number in range(ENTITY_SYMBOLS)}


def prepare_cloze(
    files: Mapping[str, Sequence[Path]],
    size: int | None,
    like: Path | None,
    out: Path,
) -> None:
    """`files` has the paths of train, valid and test. `like` is a directory whose words to keep."""
    check_inputs_outside(out, *(path for paths in files.values() for path in paths))
    kept = ClozeDirectory(like).vocabulary if like else None
    splits: dict[str, int] = {}
    fields: dict[str, Any] = {"sources": [path.name for path in files["train"]], "splits": splits}
    with CLOZE_FORMAT.open_for_writing(out, fields) as directory:
        (text := directory / TEXT_DIRECTORY).mkdir()
        counts: Counter[str] = Counter()
        for split in (split for split, paths in files.items() if paths):
            stats = CleaningStats()
            splits[split] = _write_split(directory, split, files[split], stats, counts)
            logger.info("\n".join([f"{split}: {splits[split]:,} questions", *stats.format_lines()]))
            if not splits[split]:
                raise HeadwordError(f"no usable questions in {files[split][0]}")

        common = (word for word, _ in counts.most_common() if word != BLANK and not is_marker(word))
        vocabulary = kept or Vocabulary(list(common)[: size or VOCABULARY_SIZE])
        write_dictionary(directory / VOCABULARY_FILE, vocabulary.symbols)
        entities = vocabulary.symbols[vocabulary.first_entity :]
        write_dictionary(directory / f"dict.{TARGET_LANGUAGE}.txt", entities)
        for split in splits:
            words, symbols = (text / f"{split}.{kind}" for kind in ("words", SOURCE_LANGUAGE))
            with words.open() as lines, symbols.open("w") as file:
                file.writelines(" ".join(map(vocabulary.symbol, x.split())) + "\n" for x in lines)
            words.unlink()
        logger.info("Binarizing with fairseq-preprocess")
        binarize_file(directory, "cloze", SOURCE_LANGUAGE, TARGET_LANGUAGE, splits)
    logger.info(f"Prepared {out}")


def _write_split(
    directory: Path, split: str, paths: Sequence[Path], stats: CleaningStats, counts: Counter[str]
) -> int:
    """Counts the words of each training document once, however many questions it has."""
    text, documents, rows = directory / TEXT_DIRECTORY, set(), 0
    with (
        get_pairs_path(directory, split).open("w") as table,
        (text / f"{split}.words").open("w") as questions,
        (text / f"{split}.{TARGET_LANGUAGE}").open("w") as answers,
    ):
        table.write("\t".join(Entry._fields) + "\n")
        for source, path in enumerate(paths):
            for passage, answer in _build_passages(path, split == "train", stats):
                document = " ".join(passage.document.words)
                key, words = zlib.crc32(document.encode()), passage.document.words
                if split == "train":
                    counts.update(passage.query if key in documents else words + passage.query)
                    documents.add(key)
                entry = Entry(answer, len(passage.document.names), key, len(words), source)
                table.write("\t".join(map(str, entry)) + "\n")
                questions.write(f"{document} {SEPARATOR} {' '.join(passage.query)}\n")
                answers.write(answer + "\n")
                rows += 1
    return rows


def _build_passages(
    path: Path, is_training: bool, stats: CleaningStats
) -> Iterator[tuple[Passage, str]]:
    """A held-out question is never dropped: with no valid answer, it counts as a miss."""
    for row in tqdm(read_questions(path), path.name, unit=" questions", leave=False, disable=None):
        try:
            passage = _build_passage(row)
        except HeadwordError as error:
            if not is_training:
                raise HeadwordError(f"{row.where}: {error}") from None
            stats.add(f"left out: {error}", Path(row.where))
            continue
        if (answer := passage.document.get_marker(row.answer)) in passage.document.names:
            yield passage, str(answer)
        elif is_training:
            stats.add("left out: the answer is not a name in the document", Path(row.where))
        else:
            stats.add("kept, although the answer is not a name in the document", Path(row.where))
            yield passage, _UNKNOWN_ANSWER


@lru_cache(maxsize=1)
def _build_document(text: str, choices: str) -> Document:
    document = Document(text, {}, parse_choices(choices))
    _check_markers(list(document.names))
    return document


def _build_passage(row: QuestionRow) -> Passage:
    if row.problem:
        raise HeadwordError(row.problem)
    passage = Passage.from_document(_build_document(row.document, row.choices), row.query)
    _check_markers(passage.query)
    return passage


def _check_markers(words: list[str]) -> None:
    if not all(word in _MARKERS for word in words if is_marker(word)):
        raise HeadwordError(f"entities must be numbered from 0 to {ENTITY_SYMBOLS - 1}")
