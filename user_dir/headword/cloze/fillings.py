"""What a reader returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mention:
    start: int  # in the article's characters
    end: int
    attention: float  # the share of its answer's probability that this mention earned


@dataclass(frozen=True)
class Filling:
    answer: str
    probability: float
    sentence: str  # around the mention with the most attention
    mentions: list[Mention] = field(repr=False)
    in_passage: bool = True  # false for a choice that the article lacks


class Fillings(list[Filling]):
    """Best first. `absent_probability` is that of an answer that the article does not have."""

    def __init__(self, fillings: Iterable[Filling] = (), absent_probability: float = 0.0) -> None:
        super().__init__(sorted(fillings, key=lambda filling: -filling.probability))
        self.absent_probability = absent_probability
