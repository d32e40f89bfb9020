"""A meter for the median, which fairseq's summed metrics cannot give."""

import statistics
from typing import Any

from fairseq.logging import meters


class MedianMeter(meters.Meter):
    def __init__(self) -> None:
        self.values: list[float] = []

    def reset(self) -> None:
        self.values = []

    def update(self, values: list[float]) -> None:
        self.values.extend(values)

    def state_dict(self) -> dict[str, Any]:
        return {"values": self.values}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.values = state_dict["values"]

    @property
    def smoothed_value(self) -> float:
        return statistics.median(self.values) if self.values else float("inf")


def register_meter() -> None:
    meters.MedianMeter = MedianMeter  # resuming looks meters up there by name
