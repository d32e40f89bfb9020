"""The report of `headword score`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.core.package import VERSION
from headword.core.text import count_words, extract_letters
from headword.data.cloze_directory import ClozeDirectory
from headword.data.prepared_directory import PreparedDirectory, SplitDirectory
from headword.evaluation.evaluator import Evaluation, evaluate_candidates
from headword.evaluation.generate_output import Generated, GenerateOutput
from headword.evaluation.metrics import RankMetrics, Ranks
from headword.evaluation.significance import RESAMPLES, SEED
from headword.io.pairs import Pair

SHORT_CLUE_WORDS = 4


@dataclass(frozen=True)
class Report:
    metrics: RankMetrics
    absent_row_count: int
    candidates: Mapping[str, float]
    groups: Mapping[str, RankMetrics]
    signature: str
    ranks: Ranks  # [row]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.metrics.to_json(),
            "rows_absent": self.absent_row_count,
            "candidates": self.candidates,
            "groups": {name: metrics.to_json() for name, metrics in self.groups.items()},
            "signature": self.signature,
        }


def score_output(
    output: GenerateOutput,
    prepared: PreparedDirectory | None,
    length_filter: bool,
    listed: Lexicon | None = None,
) -> Report:
    """`listed` replaces the prepared directory's lexicon as the set of candidates."""
    split, pairs, generated = _require_all_rows(output, prepared)
    golds = [extract_letters(row.answer or "") for row in generated]
    evaluation = rank_rows(generated, length_filter, listed)

    words = np.array([count_words(row.clue) for row in generated])
    is_phrase = np.array([bool({" ", "-"} & set(row.answer or "")) for row in generated])
    groups: dict[str, Any] = {
        "long_clues": words > SHORT_CLUE_WORDS,
        "short_clues": words <= SHORT_CLUE_WORDS,
        "one_word_clues": words == 1,
        "multi_word": is_phrase,
    }
    candidates: dict[str, Any] = {}
    gold_words = encode_words(golds)
    if not prepared:  # the groups of the absent rows are unknown
        groups = {
            name: np.flatnonzero(members[: len(output.rows)]) for name, members in groups.items()
        }
    else:
        entries = prepared.lexicon.find(gold_words)  # a test file may have no word breaks
        is_phrase[entries != ABSENT] |= prepared.lexicon.breaks[entries[entries != ABSENT]] != 0
        groups["new_pairs"] = np.array([not pair.times_in_training for pair in pairs])
    if lexicon := listed or (prepared.lexicon if prepared else None):
        spans = [lexicon.get_length_range(len(gold) if length_filter else None) for gold in golds]
        candidates["lexicon"] = len(lexicon)
        candidates["mean_in_lexicon"] = round(float(np.mean([s.stop - s.start for s in spans])), 1)
        candidates["answers_outside_lexicon"] = int((lexicon.find(gold_words) == ABSENT).sum())

    settings = {"filter": "length" if length_filter else "none", "split": split}
    settings["lexicon"] = candidates.get("lexicon")
    return _build_report(evaluation, len(output.rows), groups, candidates, settings)


def score_cloze(output: GenerateOutput, prepared: ClozeDirectory | None) -> Report:
    """An entity's marker has no length to filter by."""
    split, _, generated = _require_all_rows(output, prepared)
    candidates = {}
    if prepared and split:
        counts = [entry.candidates for entry in prepared.read_entries(split)]
        candidates["mean_in_document"] = round(float(np.mean(counts)), 1)
    evaluation = rank_rows(generated, length_filter=False)
    settings = {"filter": "none", "split": split}
    return _build_report(evaluation, len(output.rows), {}, candidates, settings)


def _build_report(
    evaluation: Evaluation,
    rows_present: int,
    groups: Mapping[str, Any],
    candidates: Mapping[str, float],
    settings: Mapping[str, object],
) -> Report:
    metrics = evaluation.compute_metrics()
    signature = {
        "filter": settings["filter"],
        "nbest": metrics.depth,
        "first-rank": 1,
        "ties": "against",
        **{name: value for name, value in settings.items() if value},
        "bootstrap": RESAMPLES,
        "seed": SEED,
        "version": VERSION,
    }
    mean_count = round(float(evaluation.candidate_counts.mean()), 1)
    return Report(
        metrics,
        metrics.count - rows_present,
        {"nbest": metrics.depth, "mean_listed": mean_count, **candidates},
        {name: evaluation.compute_metrics(rows) for name, rows in groups.items()},
        "|".join(f"{name}:{value}" for name, value in signature.items()),
        evaluation.ranks,
    )


def _require_all_rows(
    output: GenerateOutput, prepared: SplitDirectory | None
) -> tuple[str | None, list[Pair], list[Generated]]:
    """A row that the output lacks is a miss, and stays in the denominator."""
    rows = output.rows
    if not prepared:
        if output.row_count is None:
            raise HeadwordError(
                "the output lacks some rows: join all of its shards, or give --data to count "
                "the missing rows as misses"
            )
        return None, [], [*rows.values(), *[Generated(answer="")] * (output.row_count - len(rows))]
    split, pairs = _find_matching_split(rows, output.row_count or 0, prepared)
    return split, pairs, [rows.get(n) or Generated(p.clue, p.answer) for n, p in enumerate(pairs)]


def rank_rows(
    generated: Collection[Generated], length_filter: bool, listed: Lexicon | None = None
) -> Evaluation:
    allowed = set(map(extract_letters, listed.displays)) if listed else None
    golds = [extract_letters(row.answer or "") for row in generated]
    candidate_lists = (
        [
            (letters, score)
            for letters, score in row.candidates
            if (len(letters) == len(gold) or not length_filter)
            and (allowed is None or letters in allowed)
        ]
        for row, gold in zip(generated, golds, strict=True)
    )
    return evaluate_candidates(golds, candidate_lists)


def _find_matching_split(
    rows: Mapping[int, Generated], min_row_count: int, prepared: SplitDirectory
) -> tuple[str, list[Pair]]:
    for split in sorted(prepared.splits, key=prepared.splits.__getitem__):
        if prepared.splits[split] >= max(max(rows, default=0) + 1, min_row_count):
            pairs = list(prepared.read_pairs(split))
            if all(
                extract_letters(row.answer) == extract_letters(pairs[number].answer)
                for number, row in rows.items()
                if row.answer
            ):
                return split, pairs
    raise HeadwordError(f"the output's answers are those of no split in {prepared.path}")
