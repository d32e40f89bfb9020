"""Coreference between the names in a passage."""

from collections import defaultdict
from collections.abc import Iterator

from headword.cloze.names import Prose, Run

Key = tuple[str, ...]  # a name's normalized words

_DISTINGUISHING_WORDS = {"north", "south", "east", "west", "new", "northern", "southern", "central"}
_DEMONYM_SUFFIXES = ("n", "an", "ian", "i", "ese", "ish")
_TOPONYM_SUFFIXES = ("", "a", "e", "o", "y", "ey", "ia", "ain", "and", "land", "on")
_IRREGULAR_TOPONYMS = {
    "american": ("us", "united states"),
    "french": ("france",),
    "dutch": ("netherlands",),
    "spanish": ("spain",),
    "greek": ("greece",),
    "swiss": ("switzerland",),
    "german": ("germany",),
    "afghan": ("afghanistan",),
}
_LOCATIVE_PREPOSITIONS = {"in", "near", "across", "throughout", "outside", "into"}
_WORDS_AFTER_PERSON = {"said", "says", "is", "was", "has", "had", "won", "beat", "'s", "will"}


class Linker:
    """`entities` has each run's entity index. `displays` has each entity's longest name."""

    def __init__(self, prose: Prose, runs: list[Run]) -> None:
        self.prose = prose
        keys = [_normalize_name(prose.get_key(run)) for run in runs]
        self._acts = {key for key, (_, stop) in zip(keys, runs, strict=True) if self._is_verb(stop)}
        # The Paris of "in Paris" is not Paris Hilton.
        locations = {
            key
            for key, (start, stop) in zip(keys, runs, strict=True)
            if _is_location(prose, start, stop)
        }
        # Short forms of each full name. Longer names come first, so that shorter ones link to them.
        self._owners: defaultdict[Key, list[Key]] = defaultdict(list)
        places: defaultdict[Key, list[int]] = defaultdict(list)
        for position, key in enumerate(keys):
            places[key].append(position)
        for key in sorted(
            places, key=lambda key: (-len(key), _is_possible_demonym(key), len(key[-1]))
        ):
            if not self.find_owners(key):
                for form in {key, *self._find_short_forms(key)}:
                    # Arkansas, twice before Entergy Arkansas, is not short for it.
                    earlier = sum(n < places[key][0] for n in places.get(form, [])[:2])
                    if earlier < 2 and (form == key or form not in locations):
                        self._owners[form].append(key)

        self.numbers: dict[Key, int] = {}
        self.entities: list[int] = []
        written: dict[Key, str] = {}
        for key, run in zip(keys, runs, strict=True):
            owners = self.find_owners(key)
            owner = owners[0] if len(owners) == 1 else key  # an ambiguous surname stands alone
            self.entities.append(self.numbers.setdefault(owner, len(self.numbers)))
            if key == owner and written.get(key, "A").isupper():  # not a dateline's capitals
                written[key] = prose.get_written(run)
        self.displays = [written.get(key, " ".join(key)) for key in self.numbers]

    def find_owners(self, key: Key) -> list[Key]:
        """Return the full names that this name may abbreviate."""
        forms = [key, *self._find_toponyms(key)] if key not in self._acts else [key]
        return next((self._owners[form] for form in forms if form in self._owners), [])

    def find_entity(self, words: Key, loosely: bool) -> int | None:
        """Link a name from outside the passage, which may be longer than any name inside it."""
        key = _normalize_name(words)
        if key in self.numbers:
            return self.numbers[key]
        for form in [key, *(self._find_short_forms(key) if loosely else ())]:
            for owner in self.find_owners(form):
                if owner in self.numbers and (form == key or len(owner) < len(key)):
                    return self.numbers[owner]
        return None

    def _is_verb(self, position: int) -> bool:
        word = "".join(self.prose.words[position : position + 1])
        return word in _WORDS_AFTER_PERSON or word.endswith("ed")

    def _find_short_forms(self, key: Key) -> Iterator[Key]:
        if len(key) < 2:
            return
        for start in range(1, len(key)):
            is_whole = key[start - 1] not in {"of", *_DISTINGUISHING_WORDS} and key[start] != "of"
            if is_whole and key[start] != "-":
                yield key[start:]
        if len(key) > 2:
            yield key[0], key[-1]
        if not self.prose.is_common(key[0]):
            yield key[:1]
        if len(initials := "".join(word[0] for word in key if word not in ("of", "-", "&"))) > 1:
            yield (initials,)

    def _find_toponyms(self, key: Key) -> Iterator[Key]:
        """Map a demonym to toponyms: Italian to Italy."""
        word = key[-1].removesuffix("s")
        if word != key[-1]:
            yield *key[:-1], word
        for place in _IRREGULAR_TOPONYMS.get(word, ()):
            yield tuple(place.split())
        for ending in _DEMONYM_SUFFIXES:
            if word.endswith(ending) and len(root := word.removesuffix(ending)) > 3:
                for place_ending in _TOPONYM_SUFFIXES:
                    yield *key[:-1], root + place_ending


def _is_location(prose: Prose, start: int, stop: int) -> bool:
    is_abbreviation = prose.get_written((start, stop)).isupper()
    return (
        "".join(prose.words[max(start - 1, 0) : start]) in _LOCATIVE_PREPOSITIONS
        and prose.get_key((stop, stop + 1)) != ("'s",)
        and not is_abbreviation
    )


def _is_possible_demonym(key: Key) -> bool:
    return key[-1].removesuffix("s").endswith(_DEMONYM_SUFFIXES) or key[-1] in _IRREGULAR_TOPONYMS


def _normalize_name(words: Key) -> Key:
    return tuple(word.replace(".", "") or word for word in words)
