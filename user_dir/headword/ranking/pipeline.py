"""The ranking pipeline of a model with both heads.

The first stage scores every matching entry. If its confidence is low, the decoder scores the best
few and searches for answers outside the lexicon. The reranker gives each candidate a logit, and one
softmax gives probabilities. Every step after the first stage is batched.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, RaggedArray, pad_and_stack
from headword.core.lexicon import ABSENT, Lexicon, Words, encode_words
from headword.core.pattern import Pattern
from headword.core.query import Query
from headword.decoding.beam_search import run_beam_search
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import (
    COSINE_SCALE,
    EncodedClues,
    Network,
    compute_answer_prior,
    encode_queries,
)
from headword.decoding.trie import TrieBatch
from headword.io.model_directory import decompress_counts
from headword.ranking.allowed_words import AllowedWords
from headword.ranking.candidates import CandidateFeatures
from headword.ranking.completion import NO_COMPLETIONS, Completions, PhraseIndex
from headword.ranking.features import (
    AnswerFeatures,
    Columns,
    compute_clue_features,
    compute_completion_features,
    compute_letter_features,
)
from headword.ranking.first_stage import (
    NEGLIGIBLE,
    SHORTLIST,
    Candidates,
    FirstStageRetriever,
    Shortlist,
)
from headword.ranking.inverted_index import ClueTerms, InvertedIndex, Postings
from headword.ranking.reranker import DEFAULT_WEIGHTS, Reranker
from headword.ranking.retrieval import HeadScorer

SPELLED = 8  # shortlisted answers that the decoder scores, and the beam of its guesses
_FALLBACK_BEAM = 50  # the beam when no entry matches
_MIN_GUESS_RATIO = 0.1  # of the best entry's probability, for a guess to be listed
_CACHED_TERM_COUNT = 2048
WITH_LENGTH, WITHOUT_LENGTH = "with_length", "without_length"
_WITHOUT_CLUE = Reranker.from_weights(
    {"first": 1, "breaks_differ": -4, "is_guess": -20, "is_unfound": -3}
)


def get_clue_vectors(queries: Sequence[Query], encoded: EncodedClues) -> Floats:
    """The vectors have the scale of the head's logits, and are zero for an empty clue."""
    has_clue = np.array([[bool(query.clue)] for query in queries])
    vectors: Floats = COSINE_SCALE * encoded.vectors * has_clue
    return vectors


class RankingPipeline(HeadScorer):
    def __init__(
        self,
        network: Network,
        lexicon: Lexicon,
        counts: NDArray[np.uint8],
        inverted_index: InvertedIndex,
        rerankers: Mapping[str, Reranker],
        words: AllowedWords | None = None,
        phrases: bytes | None = None,
        beam: int = SPELLED,
    ) -> None:
        super().__init__(network, lexicon, compute_answer_prior(decompress_counts(counts)), words)
        self._phrase_index = None if phrases is None else PhraseIndex(lexicon, self.prior, phrases)
        self.counts, self.inverted_index, self.rerankers = counts, inverted_index, rerankers
        self._features = AnswerFeatures(lexicon, counts, inverted_index)
        self._find_postings = lru_cache(_CACHED_TERM_COUNT)(inverted_index.find_answers)
        self.beam = beam  # of the search for guesses
        self._default_reranker = Reranker.from_weights(DEFAULT_WEIGHTS)

    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        encoded = encode_queries(self.network, queries, tokens)
        features = self.gather_features(queries, encoded, count)
        found = self._rerank(queries, features, _MIN_GUESS_RATIO)
        return [answers.select_best(count) for answers in found]

    def compute_distributions(
        self, queries: Sequence[Query], encoded: EncodedClues
    ) -> list[Hypotheses]:
        """Score every matching entry, unsorted. The remaining probability is that of UNFOUND."""
        return self._rerank(queries, self.gather_features(queries, encoded, None), 0)

    def gather_features(
        self, queries: Sequence[Query], encoded: EncodedClues, count: int | None
    ) -> CandidateFeatures:
        phrases = [ClueTerms.from_clues(query.clue) for query in queries]
        words = [[*map(self._find_postings, clue_terms.terms)] for clue_terms in phrases]
        completions = list(map(self._complete_blank, queries))
        lists = self._build_shortlists(queries, encoded, words, completions, count)
        candidates = Candidates.stack([row_list.candidates for row_list in lists])
        doubtful = list(map(self._is_in_doubt, queries, lists))
        patterns = [query.pattern for query in queries]
        spelled, guesses = self._run_decoder(encoded, patterns, lists, doubtful)
        guessed = pad_and_stack([row_guesses.letters for row_guesses in guesses])
        clue_rows = [
            compute_clue_features(query, clue_terms)
            | found.summary
            | _summarize_spelling(spellings, doubt)
            for query, clue_terms, found, spellings, doubt in zip(
                queries, phrases, lists, spelled, doubtful, strict=True
            )
        ]
        clue_table = np.array([[*row.values()] for row in clue_rows], np.float32).T[..., None]
        unfound = [
            _compute_match_log_probability(p) if self._allows_guesses(p) else NEGLIGIBLE
            for p in patterns
        ]
        return CandidateFeatures(
            shortlisted=candidates.letters,
            guessed=guessed,
            columns=self._features.compute_features(queries, phrases, words, candidates)
            | compute_completion_features(completions, candidates.entries)
            | _compute_spelling_features(candidates.letters, spelled),
            guess_columns={
                "first": pad_and_stack([row_guesses.scores for row_guesses in guesses]),
                "is_guess": True,
                **self._compute_guess_features(patterns, guesses, spelled),
                "anagram_guess": [[query.pattern.anagram is not None] for query in queries],
                **(compute_letter_features(phrases, guessed) if guessed.size else {}),
            },
            clue_columns=dict(zip(clue_rows[0], clue_table, strict=True)),
            others=np.array([[row_list.rest for row_list in lists], unfound], np.float32).T,
            guess_breaks=pad_and_stack([row_guesses.breaks for row_guesses in guesses]),
            lexicon_ids=np.hstack(
                [candidates.entries, pad_and_stack([g.lexicon_ids for g in guesses])]
            ),
            tails=[row_list.tail for row_list in lists],
        )

    def _allows_guesses(self, pattern: Pattern) -> bool:
        return not (self.words or pattern.filters)

    def _complete_blank(self, query: Query) -> Completions:
        if self._phrase_index is None:
            return NO_COMPLETIONS
        return self._phrase_index.complete(query.clue, query.pattern.length)

    def _compute_guess_features(
        self,
        patterns: Sequence[Pattern],
        guesses: Sequence[Hypotheses],
        spelled: Sequence[Hypotheses],
    ) -> Columns:
        """Compare each guess with the decoder's best entry, and check its words against the
        lexicon."""
        scores = pad_and_stack([row_guesses.scores for row_guesses in guesses])
        best_entries = np.array([[row_spelled.scores.max(initial=-60)] for row_spelled in spelled])
        texts = RaggedArray(
            [
                pattern.insert_breaks(letters.decode(), breaks).replace("-", " ").split()
                for pattern, row_guesses in zip(patterns, guesses, strict=True)
                for letters, breaks in zip(
                    row_guesses.letters.tolist(), row_guesses.breaks.tolist(), strict=True
                )
            ]
        )
        is_known, word_counts = np.zeros((2, *scores.shape), np.float32)
        if texts.values:
            is_real = pad_and_stack([row_guesses.letters for row_guesses in guesses]) != b""
            entries = self.lexicon.find(encode_words(texts.values))
            is_known[is_real] = texts.reduce(np.minimum, entries != ABSENT)
            word_counts[is_real] = texts.counts
        return {
            "guess_spelling": scores.clip(min=-60) / 8,
            "guess_margin": (scores - best_entries).clip(-16, 16) / 4,
            "guess_rank": np.log1p(np.arange(scores.shape[1])).clip(max=math.log(SPELLED)),
            "guess_has_known_words": is_known,
            "guess_is_phrase": word_counts > 1,
        }

    def _build_shortlists(
        self,
        queries: Sequence[Query],
        encoded: EncodedClues,
        words: Sequence[Sequence[Postings]],
        completions: Sequence[Completions],
        count: int | None,
    ) -> list[Shortlist]:
        patterns, found = [query.pattern for query in queries], {}
        vectors = get_clue_vectors(queries, encoded)
        unseen = self.words.select_candidates(encoded, patterns, vectors) if self.words else None
        for row, logits in self.compute_logits(queries, vectors):
            pattern = patterns[row]
            span = self.lexicon.get_length_range(pattern.length)
            if not queries[row].clue:  # only the prior can rank them
                logits = 3 * self.prior[span]
            scores = FirstStageRetriever(self.lexicon, span, logits, words[row], completions[row])
            found[row] = scores.build_shortlist(
                self.fitting(pattern), unseen[row] if unseen else None, count
            )
        return [found[row] for row in range(len(queries))]

    def _is_in_doubt(self, query: Query, shortlist: Shortlist) -> bool:
        first = shortlist.candidates.first
        return len(first) < SHORTLIST or first[0] < self._select_reranker(query).decoding_threshold

    def _run_decoder(
        self,
        encoded: EncodedClues,
        patterns: Sequence[Pattern],
        lists: Sequence[Shortlist],
        doubtful: Sequence[bool],
    ) -> tuple[list[Hypotheses], list[Hypotheses]]:
        """Return the decoder's scores and its guesses. They are separate rows of one search."""
        spelled, guesses = (
            [Hypotheses.create_empty()] * len(lists),
            [Hypotheses.create_empty()] * len(lists),
        )
        trees = {
            n: row_list.candidates.letters[:SPELLED]
            for n, row_list in enumerate(lists)
            if doubtful[n]
        }
        for beam, has_entries in ((SPELLED, True), (_FALLBACK_BEAM, False)):
            rows = [row for row, tree in trees.items() if bool(len(tree)) == has_entries]
            scoring = rows if has_entries else []
            guessing = [row for row in rows if self._allows_guesses(patterns[row])]
            if not (rows := scoring + guessing):
                continue
            results = run_beam_search(
                encoded,
                np.array(rows),
                [patterns[row] for row in rows],
                TrieBatch.from_words(
                    [trees[row] for row in scoring] + [encode_words([])] * len(guessing)
                ),
                max(beam, self.beam),
                np.repeat([math.inf, 0], [len(scoring), len(guessing)]),
            )
            for row, found in zip(scoring, results, strict=False):
                spelled[row] = found
            for row, found in zip(guessing, results[len(scoring) :], strict=True):
                guesses[row] = self._select_new_guesses(patterns[row], found)
        return spelled, guesses

    def _select_new_guesses(self, pattern: Pattern, guesses: Hypotheses) -> Hypotheses:
        """A known answer with other word breaks is not a guess, unless no entry matches."""
        guesses = guesses.look_up(self.lexicon)
        is_new = (guesses.lexicon_ids == ABSENT) | (not len(self.fitting(pattern)))
        is_new &= guesses.letters != (pattern.anagram or "").encode()
        return guesses.take(np.flatnonzero(is_new))

    def _rerank(
        self, queries: Sequence[Query], evidence: CandidateFeatures, min_guess_ratio: float
    ) -> list[Hypotheses]:
        rerankers = [self._select_reranker(query) for query in queries]
        logits = {
            id(reranker): reranker.compute_logits(evidence.stack_features(reranker.names))
            for reranker in {id(reranker): reranker for reranker in rerankers}.values()
        }
        selected = np.array(
            [logits[id(selected_reranker)][row] for row, selected_reranker in enumerate(rerankers)]
        )
        return evidence.to_hypotheses(selected, min_guess_ratio)

    def _select_reranker(self, query: Query) -> Reranker:
        kind = WITH_LENGTH if query.pattern.length else WITHOUT_LENGTH
        return self.rerankers.get(kind, self._default_reranker) if query.clue else _WITHOUT_CLUE


def _summarize_spelling(spelled: Hypotheses, in_doubt: bool) -> dict[str, float]:
    best = max(spelled.scores[0], -60) if len(spelled) else -60
    return {"top_spelling": best / 8 * in_doubt, "is_sure": not in_doubt}


def _compute_spelling_features(shortlisted: Words, spelled: Sequence[Hypotheses]) -> Columns:
    letters, scores = (
        pad_and_stack([a.letters for a in spelled]),
        pad_and_stack([a.scores for a in spelled]),
    )
    is_real = letters != b""
    means = scores.sum(1, keepdims=True) / is_real.sum(1, keepdims=True).clip(min=1)
    matches = (shortlisted[:, :SPELLED, None] == letters[:, None]) & is_real[:, None]
    was_spelled, spelling = np.zeros((2, *shortlisted.shape), np.float32)
    was_spelled[:, :SPELLED] = matches.any(2)
    spelling[:, :SPELLED] = (matches * (scores - means).clip(-16, 16)[:, None]).sum(2) / 4
    return {"was_spelled": was_spelled, "spelling": spelling}


def _compute_match_log_probability(pattern: Pattern) -> float:
    """Compute the log probability that an unproposed answer matches the pattern."""
    if pattern.anagram:
        return max(-1.5 * len(pattern.anagram), NEGLIGIBLE)
    return max(sum(math.log(min(len(cell) / 26, 1)) for cell in pattern.cells), NEGLIGIBLE)
