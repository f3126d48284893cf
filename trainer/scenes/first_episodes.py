"""Keeps the curves from dipping when a scene starts again.

All agents then begin together, so for a while only short episodes end. These wait until the long
ones that began with them have ended too.
"""

from env_bridge.link.records import AgentRecords

# Some agents' episodes may never end.
_MOST_HELD_PER_AGENT = 10


class FirstEpisodes:
    def __init__(self) -> None:
        self._expected: set[object] = set()
        self._under_way: dict[object, set[int]] = {}  # agents' ids, by source
        self._most_held = 0
        self._held: list[tuple[float, int]] = []

    def expect(self, source: object) -> None:
        """Its next agents are at the start of their episodes."""
        self._expected.add(source)

    def forget(self) -> None:
        self._under_way, self._held = {}, []

    def release(
        self, source: object, records: AgentRecords, ended: list[tuple[float, int]]
    ) -> list[tuple[float, int]]:
        """Takes the reward and length of each episode that `records` end. Gives those now due."""
        if source in self._expected:
            self._expected.remove(source)
            self._under_way[source] = set(records.ids[~records.done].tolist())
            self._most_held = _MOST_HELD_PER_AGENT * sum(map(len, self._under_way.values()))
        elif source in self._under_way:
            self._under_way[source] -= set(records.ids[records.done].tolist())
        self._held += ended
        if any(self._under_way.values()) and len(self._held) < self._most_held:
            return []
        due = self._held
        self.forget()
        return due
