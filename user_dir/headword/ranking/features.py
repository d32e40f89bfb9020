"""The reranker's features for shortlisted answers. A column is [query, candidate]."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headword.core.arrays import RaggedArray, log_sum_exp
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds, Words, encode_words
from headword.core.query import Query
from headword.core.text import BLANK, extract_letters
from headword.ranking.completion import Completions
from headword.ranking.first_stage import WORD_SCALE, Candidates
from headword.ranking.inverted_index import (
    REPEAT_LEVELS,
    ClueTerms,
    InvertedIndex,
    Postings,
    extract_stems,
    stem_word,
)

Columns = dict[str, ArrayLike]
_MAX_COMPARED_WORDS = 24  # of a long clue, for the letter overlap features
_DEFAULT_RARITY = 12.0
_COMPLETION_FEATURES = (
    *("completion", "completion_words", "completes_clue", "completion_prior"),
    *("completes_best", "completion_share"),
)


def compute_clue_features(query: Query, phrases: ClueTerms) -> dict[str, float]:
    """These are equal for all of a clue's candidates, and modulate the other features."""
    return {
        "clue_size": np.log(len(phrases.stems)),
        "has_blank": BLANK in phrases.stems,
        "is_pun": query.clue.endswith("?"),
        "has_quote": '"' in query.clue,
        "is_anagram": query.pattern.anagram is not None,
        "known_length": np.log(query.pattern.length or 1),
    }


class AnswerFeatures:
    def __init__(
        self, lexicon: Lexicon, counts: NDArray[np.uint8], inverted_index: InvertedIndex
    ) -> None:
        self.lexicon, self.counts, self.inverted_index = lexicon, counts, inverted_index
        # [entry, (base form, plural, hash as a clue, usage)], filled on first use.
        self._facts = np.zeros((len(lexicon) + 1, 4), np.int64)
        self._has_facts = np.zeros(len(lexicon) + 1, bool)

    def compute_features(
        self,
        queries: Sequence[Query],
        phrases: Sequence[ClueTerms],
        words: Sequence[Sequence[Postings]],
        candidates: Candidates,
    ) -> Columns:
        entries, letters = candidates.entries, candidates.letters
        requested = np.array([[query.pattern.break_mask] for query in queries], np.uint64)
        is_known = entries != ABSENT
        log_counts = self.counts.take(entries, 0).transpose(2, 0, 1) * (is_known / np.float32(32))
        breaks = np.where(is_known, self.lexicon.breaks[entries], requested)
        for row in np.flatnonzero(requested).tolist():
            is_variant = self.lexicon.has_variant(letters[row], queries[row].pattern)
            breaks[row, is_variant] = requested[row]
        base, plural, as_clue, usage = self._get_answer_facts(entries, letters).transpose(2, 0, 1)
        family = np.stack([entries, base, plural], 1)
        return {
            "first": candidates.first,
            "head": candidates.head / 4,
            **{f"count_{source}": column for source, column in enumerate(log_counts)},
            "usage": np.log1p(usage, dtype=np.float32) / 2,
            "is_unseen": ~is_known,
            "is_phrase": breaks != 0,
            "breaks_differ": (breaks != requested) & (requested != 0),
            "ends_in_s": np.strings.endswith(letters, b"s"),
            **_compute_word_features(RaggedArray(words), family),
            **_compute_phrase_features(phrases, family, self.inverted_index, self.counts.shape[1]),
            **self._compute_lexicon_features(phrases, letters, as_clue),
            **compute_letter_features(phrases, letters),
        }

    def _get_answer_facts(self, entries: LexiconIds, letters: Words) -> LexiconIds:
        """ABSENT indexes the extra last row, which is never marked as filled."""
        is_new = ~self._has_facts[entries]  # read first, as another thread may be filling them
        facts: LexiconIds = self._facts.take(entries, 0)
        if (is_new := is_new & (letters != b"")).any():
            words, new = letters[is_new], entries[is_new]
            related = np.concatenate([_strip_suffix(words), np.strings.add(words, b"s")])
            base, plural = self.lexicon.find(related).reshape(2, -1)
            base[base == new] = ABSENT
            stems = [stem_word(word.decode()) for word in words.tolist()]
            hashes = [extract_stems([text]) for text in stems]
            facts[is_new] = np.array(
                [base, plural, hashes, self.inverted_index.look_up_usage(stems)]
            ).T
            self._facts[new], self._has_facts[new] = facts[is_new], new != ABSENT
        return facts

    def _compute_lexicon_features(
        self, phrases: Sequence[ClueTerms], letters: Words, as_clue: LexiconIds
    ) -> Columns:
        """Flag answers that form a known phrase with the clue, or have been a clue for it."""
        left, right = np.array([*map(_get_neighbour_words, phrases)], np.bytes_).T[..., None]
        [after], [before] = left[:, 0].nonzero(), right[:, 0].nonzero()
        follows, precedes = np.zeros((2, *letters.shape), bool)
        follows[after] = self._are_known(np.strings.add(left[after], letters[after]))
        precedes[before] = self._are_known(np.strings.add(letters[before], right[before]))
        parts = RaggedArray(
            [
                [extract_letters(part) for part in p.parts[:3] if part.count(" ") < 3]
                for p in phrases
            ]
        )
        as_answers = self.lexicon.find(encode_words(parts.values))[:, None]
        return {
            "follows_word": follows,
            "precedes_word": precedes,
            "clued_the_clue": parts.any(
                self.inverted_index.has_terms(as_clue[parts.owners], as_answers)
            ),
        }

    def _are_known(self, words: Words) -> NDArray[np.bool_]:
        known: NDArray[np.bool_] = self.lexicon.find(words.ravel()).reshape(words.shape) != ABSENT
        return known


def compute_completion_features(completions: Sequence[Completions], entries: LexiconIds) -> Columns:
    """Score each answer as a completion of the clue's blank, and count its competitors."""
    table = np.zeros((len(_COMPLETION_FEATURES), *entries.shape), np.float32)
    for row, completion in enumerate(completions):
        if len(completion.entries):
            indices = completion.entries.searchsorted(entries[row]).clip(
                max=len(completion.entries) - 1
            )
            strength, is_whole = (
                completion.strength,
                completion.covers_clue & completion.covers_phrase,
            )
            columns = [
                strength / 8,
                np.log1p(completion.context_words),
                is_whole,
                completion.phrase_prior,
            ]
            columns += [strength == strength.max(), np.exp(strength - log_sum_exp(strength))]
            table[:, row] = np.array(columns)[:, indices] * (
                completion.entries[indices] == entries[row]
            )
    return dict(zip(_COMPLETION_FEATURES, table, strict=True))


def compute_letter_features(phrases: Sequence[ClueTerms], letters: Words) -> Columns:
    """Measure overlap with the clue: a clue seldom contains its answer, but encoders favour
    that."""
    lists = [clue_terms.key.split()[:_MAX_COMPARED_WORDS] for clue_terms in phrases]
    runs = RaggedArray(
        [[*row_list, *map(str.__add__, row_list, row_list[1:])] for row_list in lists]
    )
    stems = RaggedArray(
        [[stem_word(word) for word in row_list if len(word) > 3] for row_list in lists]
    )
    run, start = (encode_words(items.values)[:, None] for items in (runs, stems))
    openings = letters.astype("S4").view(np.uint32)[stems.owners]
    return {
        "length": np.log(np.strings.str_len(letters).clip(min=1), dtype=np.float32),
        "echoes_word": runs.any(run == letters[runs.owners]),
        "holds_stem": stems.any(np.strings.find(letters[stems.owners], start) >= 0),
        "starts_alike": stems.any(start.astype("S4").view(np.uint32) == openings),
        "inside_word": np.strings.find(encode_words(map(" ".join, lists))[:, None], letters) >= 0,
    }


def _get_neighbour_words(phrases: ClueTerms) -> tuple[str, str]:
    """Return the words that may form a phrase with the answer: beside a blank, or in a short
    clue."""
    words = phrases.key.split()
    if BLANK in words:
        position = words.index(BLANK)
        left, right = (
            "".join(words[max(position - 1, 0) : position]),
            "".join(words[position + 1 : position + 2]),
        )
    else:
        left, right = (words[0], words[-1]) if 0 < len(words) <= 3 else ("", "")
    return extract_letters(left), extract_letters(right)


def _strip_suffix(letters: Words) -> Words:
    cut = np.zeros(len(letters), np.int64)
    for ending in (b"s", b"ed", b"ly", b"ing"):
        cut[np.strings.endswith(letters, ending)] = len(ending)
    octets = letters.view(np.uint8).reshape(len(letters), letters.itemsize)
    kept = np.arange(letters.itemsize) < (np.strings.str_len(letters) - cut)[:, None]
    return (octets * kept).view(letters.dtype)[:, 0]


def _compute_word_features(words: RaggedArray, family: LexiconIds) -> Columns:
    """`family` is [query, (answer, its base form, its plural), candidate]."""
    weights = np.zeros((len(words.values), *family.shape[1:]), np.float32)
    totals = np.array([word.total for word in words.values], np.float32)[:, None]
    for out, word, owner in zip(weights, words.values, words.owners.tolist(), strict=True):
        if word.total:
            indices = word.entries.searchsorted(requested := family[owner])
            is_there = word.entries.take(indices, mode="clip") == requested
            np.multiply(word.weights.take(indices, mode="clip"), is_there, out)
    rarity = np.maximum(_DEFAULT_RARITY - np.log1p(totals), 1)
    shares = rarity / words.reduce(np.add, rarity)[words.owners]
    columns: Columns = {}
    for name, values in (("word", weights[:, 0]), ("relative", weights[:, 1] + weights[:, 2])):
        evidence, strength = np.log1p(values * (WORD_SCALE / (totals + 10))), np.log1p(values)
        columns |= {
            f"{name}_evidence": words.reduce(np.add, evidence) / 8,
            f"{name}_best": words.reduce(np.maximum, evidence) / 4,
            f"{name}_coverage": words.reduce(np.add, shares * (values > 0)),
            f"{name}_strength": words.reduce(np.add, shares * strength),
            f"{name}_weakest": words.reduce(np.minimum, strength),
        }
    missed = rarity * (totals > 0) * (weights[:, 0] == 0)
    return columns | {"missed_rarity": words.reduce(np.maximum, missed) / 8}


def _compute_phrase_features(
    phrases: Sequence[ClueTerms], family: LexiconIds, inverted_index: InvertedIndex, sources: int
) -> Columns:
    entries = family[:, 0]
    bags = inverted_index.has_terms(
        np.array([clue_terms.bag for clue_terms in phrases])[:, None, None], family
    )
    # Testing two keys that are always stored together removes most false positives.
    queries, indices = bags[:, 0].nonzero()
    keys = [
        [*map(clue_terms.from_source, range(sources)), *map(clue_terms.repeat_rows, REPEAT_LEVELS)]
        for clue_terms in phrases
    ]
    whole = np.zeros((sources + len(REPEAT_LEVELS), *entries.shape), bool)
    whole[:, queries, indices] = inverted_index.has_terms(
        np.array(keys)[queries].T, entries[queries, indices]
    )
    in_source, repeated = whole[:sources], whole[sources:]
    is_repeat = in_source.any(0)

    pairs = RaggedArray([clue_terms.pairs[:_MAX_COMPARED_WORDS] for clue_terms in phrases])
    parts = RaggedArray([clue_terms.part_bags[:_MAX_COMPARED_WORDS] for clue_terms in phrases])
    has_pair, has_part = (
        inverted_index.has_terms(np.array(items.values)[:, None], entries[items.owners])
        for items in (pairs, parts)
    )
    pairs_found = pairs.reduce(np.add, has_pair.astype(np.float32))
    return {
        "is_repeat": is_repeat,
        "other_repeats": np.log1p(is_repeat.sum(1, keepdims=True, dtype=np.float32) - is_repeat),
        **{f"repeat_in_{source}": row for source, row in enumerate(in_source)},
        **{f"repeat_{n}": row & is_repeat for n, row in zip(REPEAT_LEVELS, repeated, strict=True)},
        "same_words": bags[:, 0],
        "relative_same_words": bags[:, 1] | bags[:, 2],
        "same_part": parts.any(has_part),
        "pairs": np.log1p(pairs_found),
        "pair_share": pairs_found / pairs.counts[:, None].clip(min=1),
    }
