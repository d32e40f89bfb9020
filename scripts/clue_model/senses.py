"""Select the shipped dictionary's senses, and link inflections to their base forms.

The text is Open English WordNet's, or else the plain dictionary's. Wiktionary gives only facts:
parts of speech and inflections.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from textwrap import shorten

from headword.core.parts_of_speech import (
    ADJECTIVE,
    NOUN,
    OTHER,
    PARTS_OF_SPEECH,
    VERB,
    infer_part_of_speech,
)
from headword.io.dictionary import INFLECTION, PLAIN, WORDNET, Sense
from headword.ranking.slurs import is_slur

from .sources import Sources, get_display, get_letters

_MAX_DEFINITION_CHARACTERS, _MIN_CLAUSE_CHARACTERS = 150, 35
_MAX_PLAIN_SENSES, _MAX_SYNONYMS = 2, 16
_FORM = re.compile(
    r"(?:\(?(?:the |a )?(?:simple )?|[^.]*[;(] ?)"
    r"(plural|past|present participle|third-person|comparative|superlative)"
    r"[\w /-]{0,45}? of (?:the \w+ )?(?:[“\"*‘']+([^”\"*’']+?)[,.;:]?[”\"*’']|([\w-]+)(?:$|[.:;)]))",  # noqa: E501, RUF001
    re.IGNORECASE,
)
_FORM_PARTS_OF_SPEECH = {"plural": NOUN, "comparative": ADJECTIVE, "superlative": ADJECTIVE}
_REGULAR_ENDINGS = [
    (re.compile(rf"(?<=..){ending}\b"), replacement, parts_of_speech)
    for ending, replacement, parts_of_speech in [
        (r"(?<![su'])s", "", (NOUN, VERB)), (r"(?<=[sxzho])es", "", (NOUN, VERB)),
        ("ies", "y", (NOUN, VERB)), ("men", "man", (NOUN,)), ("ied", "y", (VERB,)),
        ("(?:ed|ing)", "e", (VERB,)), ("(?:ed|ing)", "", (VERB,)),
        (r"(.)\1(?:ed|ing)", r"\1", (VERB,)), ("i(?:er|est)", "y", (ADJECTIVE,)),
        ("est", "e", (ADJECTIVE,)), ("est", "", (ADJECTIVE,)), (r"(.)\1est", r"\1", (ADJECTIVE,)),
    ]
]  # fmt: skip
_ASIDE = re.compile(r"(?<=\S) \((?:e\.g\.|for example|often|also|as in|sometimes)[^)]*\)|\*")
_CLAUSE_END = re.compile(r"; |(?<=[a-z)]{3})\. (?=[A-Z])")


def shorten_definition(text: str) -> str:
    text = _ASIDE.sub("", text)
    if end := _CLAUSE_END.search(text, _MIN_CLAUSE_CHARACTERS):
        clause = text[: end.start()]
        text = clause if clause.count("(") == clause.count(")") else text
    return shorten(text.rstrip(". "), _MAX_DEFINITION_CHARACTERS, placeholder="...")


class SenseCollector:
    """`senses` and `bases` are keyed by letters."""

    def __init__(self, sources: Sources, lexicon_displays: Iterable[str]) -> None:
        self.senses: dict[str, list[Sense]] = defaultdict(list)
        self.bases: dict[str, str] = {}
        self._sources = sources
        self._displays = {get_letters(display): display for display in lexicon_displays}
        self._clued = {get_letters(answer) for _, answer, _ in sources.dated_clues}
        self._attested: dict[str, set[str]] = defaultdict(set)  # Wiktionary's parts of speech
        self._forms: dict[str, list[tuple[str, str]]] = defaultdict(list)  # (base, part of speech)
        self._plain: dict[str, list[Sense]] = defaultdict(list)
        self._read_wordnet()
        self._read_wiktionary()
        self._read_plain()
        for letters in self._displays:  # by length, so most base forms precede their inflections
            self._link_base_forms(letters)
            self._add_plain_senses(letters)

    def _read_wordnet(self) -> None:
        columns = (
            "word",
            "pos",
            "definition",
            "synonyms",
            "similar",
            "antonyms",
            "usage",
            "synset",
        )
        rows = list(self._sources.read_rows("dictionaries/oewn", *columns))
        indirect_antonyms = self._find_indirect_antonyms(rows)
        for word, part_of_speech, definition, synonyms, similar, antonyms, usage, synset in rows:
            antonyms = antonyms or indirect_antonyms.get(synset, "")
            if get_letters(word) not in self._displays:
                continue
            if "disparagement" in usage and "offensive" not in definition:
                definition = f"(disparaging) {definition}"
            if part_of_speech == ADJECTIVE:  # a verb's `similar` is only its group
                synonyms += f"|{similar}"
            relations = (self._select_related(text, word) for text in (synonyms, antonyms))
            sense = Sense(word, part_of_speech, shorten_definition(definition), WORDNET, *relations)
            self.senses[get_letters(word)].append(sense)

    def _find_indirect_antonyms(self, rows: Iterable[list[str]]) -> dict[str, str]:
        """WordNet gives `small` as an antonym of `large`, but not of its satellite `huge`."""
        antonyms: dict[str, str] = defaultdict(str)
        for *_, own, _, synset in rows:
            antonyms[synset] += f"|{own}"
        relations = self._sources.read_rows(
            "dictionaries/oewn-relations", "synset", "relation", "target"
        )
        return antonyms | {
            synset: antonyms[head]
            for synset, relation, head in relations
            if relation == "similar" and synset.endswith("-s")
        }

    def _select_related(self, text: str, word: str) -> tuple[str, ...]:
        known = (
            other
            for other in dict.fromkeys(text.split("|"))
            if get_letters(other) in self._displays and get_letters(other) != get_letters(word)
        )
        return tuple(other for other in known if not is_slur(other))[:_MAX_SYNONYMS]

    def _read_wiktionary(self) -> None:
        rows = self._sources.read_rows("dictionaries/wiktionary", "word", "pos", "definition")
        for word, name, definition in rows:
            if not self._record_form(word, definition):
                name = name.lower().removeprefix("proper ")
                self._attested[get_letters(word)].add(name if name in PARTS_OF_SPEECH else OTHER)

    def _read_plain(self) -> None:
        for definition, word in self._sources.read_pairs("dictionaries/plain"):
            letters = get_letters(word)
            if letters not in self._displays or word.strip("-") != word or not definition:
                continue
            self._record_form(word, definition)
            part_of_speech, attested = (
                infer_part_of_speech(word, definition),
                self._attested[letters],
            )
            if len(attested) == 1 and part_of_speech not in (NOUN, VERB):
                [part_of_speech] = attested
            sense = Sense(word, part_of_speech, shorten_definition(definition), PLAIN)
            self._plain[letters].append(sense)

    def _record_form(self, word: str, definition: str) -> bool:
        """Return whether the definition only names a base form, as `plural of cat` does."""
        if match := _FORM.match(definition):
            base = (match[2] or match[3]).removeprefix("to ")
            part_of_speech = _FORM_PARTS_OF_SPEECH.get(match[1].lower(), VERB)
            self._forms[get_letters(word)].append((base, part_of_speech))
        return match is not None

    def _link_base_forms(self, letters: str) -> None:
        is_headword, display = bool(self.senses[letters]), self._displays[letters]
        first, _, rest = display.partition(" ")
        forms = [(f"{base} {rest}", name) for base, name in self._forms[first] if rest]
        forms = [form for form in self._forms[letters] + forms if self._is_defined(letters, *form)]
        is_name = not display.islower() and self._plain[letters]
        if not (is_headword or is_name or (self._attested[letters] and not forms)):
            regular = [f for f in _generate_base_forms(display) if self._is_defined(letters, *f)]
            # `hoped` is a form of `hope`, and not of `hop`.
            forms += [form for form in regular if form[0] == (forms or regular)[0][0]]
        for base, part_of_speech in dict.fromkeys((base.lower(), name) for base, name in forms):
            self.senses[letters].append(Sense(display, part_of_speech, base, INFLECTION))
            # `saw` and `number` are mostly not forms of `see` and `numb`.
            is_regular = letters.startswith(get_letters(base)[:-1]) and part_of_speech != ADJECTIVE
            if is_regular or not is_headword:
                self.bases.setdefault(letters, get_letters(base))

    def _is_defined(self, letters: str, base: str, part_of_speech: str) -> bool:
        base_letters = get_letters(base)
        senses = self.senses.get(base_letters, ())
        return base_letters != letters and any(
            (sense.word.lower(), sense.part_of_speech) == (base.lower(), part_of_speech)
            and sense.source != INFLECTION
            for sense in senses
        )

    def _add_plain_senses(self, letters: str) -> None:
        """They supply a word, or an attested part of speech, that WordNet lacks."""
        senses, display = self.senses[letters], self._displays[letters]
        covered = {sense.part_of_speech for sense in senses}
        plain = sorted(self._plain[letters], key=lambda s: s.word.lower() != display.lower())
        plain = [sense for sense in plain if sense.word == plain[0].word]
        if covered:
            missing = self._attested[letters] - covered
            plain = [
                s for s in plain if s.part_of_speech in missing and not _FORM.match(s.definition)
            ]
        senses += plain[: _MAX_PLAIN_SENSES if letters in self._clued else 1]


def _generate_base_forms(display: str) -> Iterator[tuple[str, str]]:
    """A noun phrase inflects its last word, and a verb phrase its first."""
    text = get_display(display)
    for ending, replacement, parts_of_speech in _REGULAR_ENDINGS:
        for match in ending.finditer(text):
            base = text[: match.start()] + match.expand(replacement) + text[match.end() :]
            yield from ((base, part_of_speech) for part_of_speech in parts_of_speech)
