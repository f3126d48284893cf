"""Training curves, as TensorBoard events."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

EVENTS_PREFIX = "events.out.tfevents."


class Curves:
    """Writes on the caller's thread, so that a kill loses nothing and a full disk is noticed."""

    def __init__(self, behavior_dir: Path, resume_step: int = 0) -> None:
        behavior_dir.mkdir(parents=True, exist_ok=True)
        # TensorBoard reads a folder's files in the order of their names.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        path = behavior_dir / f"{EVENTS_PREFIX}{seconds}.{nanoseconds:09}"
        self._records = RecordWriter(path.open("ab"))
        self._append(Event(file_version="brain.Event:2"))
        # This hides what a killed run had logged beyond its last checkpoint.
        self._append(Event(step=resume_step + 1, session_log=SessionLog(status=SessionLog.START)))

    def write(self, step: int, values: Mapping[str, float]) -> None:
        """Leaves out values that are not finite, such as the mean of no episodes."""
        points = [
            Summary.Value(tag=name, simple_value=float(value))
            for name, value in values.items()
            if math.isfinite(value)
        ]
        self._append(Event(step=step, summary=Summary(value=points)))

    def close(self) -> None:
        self._records.close()

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        self._records.write(event.SerializeToString())
        self._records.flush()
