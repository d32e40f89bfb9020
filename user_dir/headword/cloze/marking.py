"""Replace the names in prose, and the same names in a query, with entity markers."""

from collections.abc import Sequence

from headword.cloze.article import Article
from headword.cloze.linking import Key
from headword.cloze.names import Prose, Run
from headword.cloze.tokens import MARKER, Span, tokenize

_MAX_TYPED_NAME_LENGTH = 4  # words


class Marking:
    """`words` and `spans` are the marked text. `names` has the text of each candidate's marker."""

    def __init__(self, article: Article, choices: Sequence[str]) -> None:
        self._prose, self._linker = article.prose, article.linker
        self._entities = dict(article.entities)
        self._count = len(self._linker.displays)
        self._names = {} if choices else dict(enumerate(self._linker.displays))
        self._chosen: dict[Key, int] = {}
        keys = {tuple(tokenize(choice)[0]): choice.strip() for choice in reversed(choices)}
        for key in sorted(filter(None, keys), key=len, reverse=True):
            self._names[self._mark_choice(key)] = keys[key]
        self.words, self.spans = _replace_spans(self._prose, self._entities)
        self._present = set(self.words)
        names = {f"{MARKER}{entity}": name for entity, name in self._names.items()}
        self.names = {marker: name for marker, name in names.items() if marker in self._present}

    def mark_query(self, query: Prose) -> list[str]:
        """A name that is not in the document gets a new marker."""
        entities = {}
        for remaining, run in enumerate(query.find_names(), self._count):
            entity = self._find_entity(query.get_key(run), loosely=True)
            entities[run] = remaining if entity is None else entity
        # Match without case: users type names in lower case, and capitalize a query's first word.
        for size in range(_MAX_TYPED_NAME_LENGTH, 0, -1):
            for start in range(len(query.words) - size + 1):
                run = start, start + size
                entity = self._find_entity(query.get_key(run), loosely=False)
                is_free = all(stop <= run[0] or run[1] <= begin for begin, stop in entities)
                if entity is not None and is_free and not self._is_plain(query, run):
                    entities[run] = entity
        return _replace_spans(query, entities)[0]

    def get_marker(self, name: str) -> str | None:
        entity = self._find_entity(tuple(tokenize(name)[0]) or ("",), loosely=True)
        return None if entity is None else f"{MARKER}{entity}"

    def _find_entity(self, key: Key, loosely: bool) -> int | None:
        return self._chosen[key] if key in self._chosen else self._linker.find_entity(key, loosely)

    def _is_plain(self, query: Prose, run: Run) -> bool:
        key = query.get_key(run)
        if key in self._chosen or not query.get_written(run).islower():
            return len(key) == 1 and key[0] in self._present
        return all(word in self._present or query.is_common(word) for word in key)

    def _mark_choice(self, key: Key) -> int:
        """Mark the entity with the choice's name, and every other occurrence of its words."""
        entity = self._linker.find_entity(key, loosely=True)
        if entity is None or entity in self._names:
            entity, self._count = self._count, self._count + 1
        self._chosen[key] = entity
        owners = {position: run for run in self._entities for position in range(*run)}
        for start in [
            position for position, word in enumerate(self._prose.words) if word == key[0]
        ]:
            if self._prose.get_key(run := (start, start + len(key))) != key:
                continue
            covered = {
                owners[position] for position in range(*run) if position in owners
            } & self._entities.keys()
            if not any(
                other[1] - other[0] > len(key) and self._entities[other] in self._chosen.values()
                for other in covered
            ):
                for other in covered:
                    del self._entities[other]
                self._entities[run] = entity
        return entity


def _replace_spans(prose: Prose, entities: dict[Run, int]) -> tuple[list[str], list[Span]]:
    words: list[str] = []
    spans: list[Span] = []
    position = 0
    for (start, stop), entity in sorted(entities.items()):
        if start >= position:
            words += [*prose.words[position:start], f"{MARKER}{entity}"]
            spans += [
                *prose.spans[position:start],
                (prose.spans[start][0], prose.spans[stop - 1][1]),
            ]
            position = stop
    return words + prose.words[position:], spans + prose.spans[position:]
