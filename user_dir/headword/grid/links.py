"""Join linked entries, which share one clue and one answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern
from headword.core.query import split_enumeration
from headword.core.text import normalize_clue
from headword.grid.puzzle import Cells, Entry

REFERENCE = re.compile(r"\b(\d+)(?:[- ]?(across|down|ac|dn)|(a|d))\b")
SEE = re.compile(r"see (\d+)[- ]?([ad]?)[a-z]*\.?(?: \([\d, -]+\))?")
_PART = re.compile(r"(\d+)[- ]?([ad]?)", re.I)
_PARTS = r"((?:\d+[- ]?(?:across|down|a|d)?(?:,? and |, ?| & )?)+)"
_AMERICAN_PREFIX = re.compile(rf"with {_PARTS}[,:] (?=.)", re.I)
_EXOLVE_PREFIX = re.compile(rf"\(\+ ?{_PARTS}\) ?", re.I)


@dataclass(frozen=True)
class LinkedEntry:
    parts: tuple[Entry, ...]  # in the answer's order; most have one
    clue: str  # without any prefix that names the parts

    @property
    def cells(self) -> Cells:
        return tuple(cell for part in self.parts for cell in part.cells)

    @property
    def enumeration(self) -> Pattern | None:
        with suppress(HeadwordError):
            return split_enumeration(normalize_clue(self.clue))[1]
        return None


def link_entries(entries: Sequence[Entry]) -> list[LinkedEntry]:
    """An entry with no clue, or one that only says `See 1`, has no result of its own."""
    pointers = {
        entry: see for entry in entries if (see := SEE.fullmatch(normalize_clue(entry.clue)))
    }
    followers: dict[Entry, list[Entry]] = {}
    for entry, see in pointers.items():
        for leader in find_entries(entries, see[1], see[2]):
            if not set(entry.cells) <= set(leader.cells):
                followers.setdefault(leader, []).append(entry)
    return [
        _join_parts(entry, followers.get(entry, []), entries)
        for entry in entries
        if entry.clue and entry not in pointers
    ]


def find_entries(entries: Sequence[Entry], number: str, direction: str) -> Iterator[Entry]:
    for entry in entries:
        if entry.number == number and entry.direction.lower().startswith(direction[:1].lower()):
            yield entry


def _join_parts(leader: Entry, followers: list[Entry], entries: Sequence[Entry]) -> LinkedEntry:
    """Without a prefix, only an enumeration shows that `See 1` continues the answer."""
    alone, clue = LinkedEntry((leader,), leader.clue), leader.clue
    exolve = _EXOLVE_PREFIX.match(clue)
    if prefix := exolve or _AMERICAN_PREFIX.match(clue):
        # A bare number is an entry that points back, or else one in the leader's direction.
        ranked = sorted(
            entries, key=lambda e: (e not in followers, e.direction != leader.direction)
        )
        named = [next(find_entries(ranked, *part), None) for part in _PART.findall(prefix[1])]
        parts = [part for part in named if part and (exolve or part in followers)]
        followers = [part for part in parts if not set(part.cells) <= set(leader.cells)]
        clue = clue[prefix.end() :] if followers or exolve else clue
    linked = LinkedEntry((leader, *followers), clue)
    enumeration = linked.enumeration
    is_linked = enumeration.length == len(linked.cells) if enumeration else bool(prefix)
    return linked if is_linked and len(linked.cells) <= MAX_ANSWER_LETTERS else alone


def extract_pairs(
    entries: Sequence[Entry], solution: Mapping[int, str]
) -> Iterator[tuple[str, str]]:
    """Linked entries give one pair, with the word breaks of their enumeration or their parts."""
    for entry in link_entries(entries):
        if all(cell in solution for cell in entry.cells):
            parts = ["".join(map(solution.__getitem__, part.cells)) for part in entry.parts]
            answer, enumeration = " ".join(parts), entry.enumeration
            if len(parts) > 1 and enumeration and enumeration.length == len("".join(parts)):
                answer = enumeration.insert_breaks("".join(parts))
            yield entry.clue, answer
