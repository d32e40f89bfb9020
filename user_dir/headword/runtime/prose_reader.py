"""Fill a blank with any name, number, date or short phrase of ordinary prose."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from headword.cloze.alignment import build_scorer_inputs
from headword.cloze.article import Article
from headword.cloze.choices import find_choices
from headword.cloze.fillings import Filling, Fillings, Mention
from headword.cloze.names import Run
from headword.cloze.spans import CandidateSpan, SpanKind
from headword.cloze.tokens import format_sentence
from headword.core.arrays import Floats, log_sum_exp
from headword.core.errors import HeadwordError
from headword.runtime.sessions import create_session
from headword.runtime.word_encoder import WordEncoder

SCORER_PATH = Path(__file__).with_name("span_scorer.onnx")
TEMPERATURE, ABSENT_BIAS = 1.1, -0.3  # tuned on prose.valid
_MAX_SENTENCE_COUNT = 16  # for the encoder, which takes most of the time
_MISSING_CHOICE_BIAS = -2.0  # of all absent answers, few are among the choices
_NAME_READER_SHARE = 0.6
_LONG_ARTICLE_NAME_WEIGHT = 2.0  # the span scorer was trained on short passages


class ProseReader:
    def __init__(self) -> None:
        self._encoder, self._scorer = WordEncoder(), create_session(SCORER_PATH)

    def fill(self, article: Article, query: Sequence[str]) -> Fillings:
        sentences = _select_sentences(article.compute_overlaps(query))
        if not (spans := article.find_spans(sentences)):
            raise HeadwordError("the article has no names, numbers or nouns to choose from")
        logits = self._compute_logits(article, query, sentences, spans)
        *probabilities, absent_probability = np.exp(logits - log_sum_exp(logits)).tolist()
        forms = defaultdict(list)
        for span, probability in zip(spans, probabilities, strict=True):
            forms[span.anchor].append((probability, span))
        groups: dict[Hashable, dict[Run, float]] = defaultdict(dict)
        for scored in forms.values():
            _, span = max(scored)
            groups[article.get_identity(span)][span[:2]] = sum(p for p, _ in scored)
        for run, entity in article.entities.items():  # the mentions in unread sentences
            if entity in groups:
                groups[entity].setdefault(run, 0.0)
        fillings = [
            _build_filling(article, mentions, article.linker.displays[identity])
            if isinstance(identity, int)
            else _build_filling(article, mentions)
            for identity, mentions in groups.items()
        ]
        return Fillings(fillings, absent_probability)

    def rank_choices(
        self, article: Article, query: Sequence[str], choices: Sequence[str]
    ) -> Fillings:
        """The choices that the article lacks share the probability of an absent answer."""
        overlaps, sentence_of = article.compute_overlaps(query), article.sentence_indices
        found = dict(zip(choices, find_choices(article, choices), strict=True))
        missing = [choice for choice, runs in found.items() if not runs]
        supports = [[int(sentence_of[start]) for start, _ in runs] for runs in found.values()]
        best = (max(indices, key=overlaps.__getitem__) for indices in supports if indices)
        sentences = sorted({*_select_sentences(overlaps), *best})
        known = {span[:2]: span for span in article.find_spans(sentences)}
        chosen = [
            (choice, run)
            for choice, runs in found.items()
            for run in runs
            if sentence_of[run[0]] in sentences
        ]
        for _, (start, stop) in chosen:
            known.setdefault((start, stop), CandidateSpan(start, stop, SpanKind.PHRASE, stop - 1))
        logits = np.zeros(1, np.float32)
        if chosen:
            rows = {run: row for row, run in enumerate(known)}
            logits = self._compute_logits(article, query, sentences, list(known.values()))
            logits = logits[[*(rows[run] for _, run in chosen), -1]]
            logits[-1] = logits[-1] + _MISSING_CHOICE_BIAS if missing else -np.inf
        *probabilities, absent_probability = np.exp(logits - log_sum_exp(logits)).tolist()
        mentions = {choice: dict.fromkeys(runs, 0.0) for choice, runs in found.items() if runs}
        for (choice, run), probability in zip(chosen, probabilities, strict=True):
            mentions[choice][run] = probability
        fillings = [_build_filling(article, runs, choice) for choice, runs in mentions.items()]
        fillings += [Filling(c, absent_probability / len(missing), "", [], False) for c in missing]
        return Fillings(fillings, absent_probability)

    def _compute_logits(
        self,
        article: Article,
        query: Sequence[str],
        sentences: Sequence[int],
        spans: Sequence[CandidateSpan],
    ) -> Floats:
        """Return a logit for each span, and then one for an absent answer."""
        texts = [article.prose.get_key(article.sentences[index]) for index in sentences]
        *encoded, encoded_query = self._encoder.encode_texts([*texts, query])
        by_index = dict(zip(sentences, encoded, strict=True))
        last_words = [article.prose.words[span.stop - 1] for span in spans]
        [scores] = self._encoder.score_answers(encoded_query.vector[None], last_words)
        inputs = build_scorer_inputs(article, by_index, spans, query, encoded_query, scores)
        feed = {name: array[None] for name, array in inputs._asdict().items()}
        logits: Floats = self._scorer.run(None, feed)[0][0] / np.float32(TEMPERATURE)
        logits[-1] += ABSENT_BIAS
        return logits


def mix_name_probabilities(article: Article, fillings: Fillings, names: Fillings) -> Fillings:
    """Share out the names' total with the reader of names, which weighs the whole article."""
    own: dict[str, Filling] = {}
    for filling in fillings:  # a name and a phrase may have one text
        first = own.setdefault(filling.answer, replace(filling, probability=0))
        own[filling.answer] = replace(first, probability=first.probability + filling.probability)
    listed = {name.answer for name in names}
    total = sum(filling.probability for filling in fillings if filling.answer in listed)
    weight = _LONG_ARTICLE_NAME_WEIGHT if len(article.sentences) > _MAX_SENTENCE_COUNT else 1
    scale = 1 / (1 + (weight - 1) * total)
    mixed = [
        replace(f, probability=scale * f.probability) for f in fillings if f.answer not in listed
    ]
    for name in names:
        probability = _NAME_READER_SHARE * total * name.probability
        if name.answer in own:
            probability += (1 - _NAME_READER_SHARE) * own[name.answer].probability
        mixed.append(replace(own.get(name.answer, name), probability=scale * weight * probability))
    return Fillings(mixed, scale * fillings.absent_probability)


def _select_sentences(overlaps: Floats) -> list[int]:
    """A sentence's neighbours count too, since a pronoun may stand for the answer."""
    padded = np.pad(overlaps, 1)
    scores = overlaps + 0.4 * np.maximum(padded[:-2], padded[2:])
    return sorted(np.argsort(-scores, kind="stable")[:_MAX_SENTENCE_COUNT].tolist())


def _build_filling(article: Article, mentions: dict[Run, float], answer: str = "") -> Filling:
    prose, total = article.prose, sum(mentions.values())
    best = max(mentions, key=mentions.__getitem__)
    return Filling(
        answer or prose.get_written(best),
        min(total, 1.0),
        format_sentence(prose.text, prose.words, prose.spans, best[0]),
        [
            Mention(prose.spans[start][0], prose.spans[stop - 1][1], probability / (total or 1))
            for (start, stop), probability in sorted(mentions.items())
        ],
    )
