"""Gathers a behaviour's figures between two points of its curves."""

from collections.abc import Sequence

from env_bridge.link.side_channels import Aggregation


class Figures:
    def __init__(self) -> None:
        self._gathered: dict[str, tuple[Aggregation, list[float]]] = {}

    def add(self, tag: str, values: Sequence[float], aggregation: Aggregation = "average") -> None:
        if values:
            self._gathered.setdefault(tag, (aggregation, []))[1].extend(values)

    def values(self, tag: str) -> list[float]:
        return self._gathered[tag][1] if tag in self._gathered else []

    def take(self) -> dict[str, float]:
        """One number for each tag. Of a histogram, that is its mean."""
        gathered, self._gathered = self._gathered, {}
        return {tag: _combined(*entry) for tag, entry in gathered.items()}


def _combined(aggregation: Aggregation, values: list[float]) -> float:
    if aggregation == "latest":
        return values[-1]
    return sum(values) if aggregation == "sum" else sum(values) / len(values)
