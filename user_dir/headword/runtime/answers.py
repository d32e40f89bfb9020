"""The results of a `Solver`."""

from dataclasses import dataclass
from typing import Any

from headword.runtime.meanings import Meaning


@dataclass(frozen=True)
class Answer:
    answer: str
    probability: float
    guess: bool = False  # spelled by the decoder, and not a word that the model knows
    meaning: Meaning | None = None  # if meanings were requested, and the dictionary has one
    score: float | None = None  # in the word list, if that has scores


class Answers(list[Answer]):
    """Best first. The withheld answers are slurs that would have been in the list."""

    match_count: int | None = None  # of a pattern with no clue, listed or not
    withheld_count: int = 0
    withheld_probability: float = 0.0

    def to_json(self, has_meanings: bool) -> dict[str, Any]:
        """A field is present only where it applies."""
        fields: dict[str, Any] = {
            "answers": [_format_answer(found, has_meanings) for found in self]
        }
        if self.match_count is not None:
            fields["match_count"] = self.match_count
        if self.withheld_count:
            fields["withheld_count"] = self.withheld_count
            fields["withheld_probability"] = self.withheld_probability
        return fields


def _format_answer(found: Answer, has_meanings: bool) -> dict[str, Any]:
    fields = {name: value for name, value in vars(found).items() if value is not None}
    if has_meanings:
        fields["meaning"] = found.meaning and vars(found.meaning)
    return fields
