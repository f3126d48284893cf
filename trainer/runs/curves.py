"""Training curves, as TensorBoard events."""

import contextlib
import io
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

EVENTS_PREFIX = "events.out.tfevents."
# A record is its length, a checksum, an event, and another checksum.
_LENGTH_BYTES, _CHECKSUM_BYTES = 8, 4

Curve = dict[int, float]  # from samples so far to the value, in order


class Curves:
    """Writes at once, so that a kill loses nothing. What the disk refuses waits for `flush`."""

    def __init__(self, behavior_dir: Path, resume_step: int = 0) -> None:
        # A kill may come between the points of a step, and a resumed run then writes them again.
        self._resume_step = resume_step
        self._written = {
            name for name, curve in read_curves(behavior_dir).items() if resume_step in curve
        }
        # TensorBoard reads a folder's files in the order of their names.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        self._path = behavior_dir / f"{EVENTS_PREFIX}{seconds}.{nanoseconds:09}"
        self._held = bytearray()
        self._append(Event(file_version="brain.Event:2"))
        # This hides what a killed run had logged beyond its last checkpoint.
        self._append(Event(step=resume_step + 1, session_log=SessionLog(status=SessionLog.START)))

    def write(self, step: int, values: Mapping[str, float]) -> None:
        """Leaves out values that are not finite, such as the mean of no episodes."""
        points = [
            Summary.Value(tag=name, simple_value=float(value))
            for name, value in values.items()
            if math.isfinite(value) and not (step == self._resume_step and name in self._written)
        ]
        self._append(Event(step=step, summary=Summary(value=points)))

    def flush(self) -> None:
        """After an OSError it can be called again, and completes any record that was cut off."""
        if not self._held:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab", buffering=0) as file:
            try:
                while self._held:
                    del self._held[: file.write(self._held)]
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(self._path)) from error

    def close(self) -> None:
        self.flush()

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        RecordWriter(record := io.BytesIO()).write(event.SerializeToString())
        self._held += record.getvalue()
        with contextlib.suppress(OSError):
            self.flush()


def read_curves(behavior_dir: Path) -> dict[str, Curve]:
    """By name, over all the times that the run was resumed, as TensorBoard shows them."""
    curves: dict[str, Curve] = {}
    for event in read_events(behavior_dir):
        if event.session_log.status == SessionLog.START:
            curves = {
                name: {step: value for step, value in curve.items() if step < event.step}
                for name, curve in curves.items()
            }
        for point in event.summary.value:
            if point.HasField("simple_value") and math.isfinite(point.simple_value):
                curves.setdefault(point.tag, {})[event.step] = point.simple_value
    return {name: dict(sorted(curve.items())) for name, curve in curves.items() if curve}


def read_events(behavior_dir: Path) -> Iterator[Event]:
    """In the order written. Each has its `wall_time`, in seconds since 1970."""
    for file in sorted(behavior_dir.glob(f"{EVENTS_PREFIX}*")):
        yield from _events(file.read_bytes())


def _events(content: bytes) -> Iterator[Event]:
    """Up to where a kill cut the file off. TensorBoard's own reader checks sums, in slow Python."""
    at = 0
    while (start := at + _LENGTH_BYTES + _CHECKSUM_BYTES) < len(content):
        end = start + int.from_bytes(content[at : at + _LENGTH_BYTES], "little")
        if end > len(content):
            return
        try:
            yield Event.FromString(content[start:end])
        except DecodeError:
            return
        at = end + _CHECKSUM_BYTES
