"""What an attempt should bring about, such as a ball's spin. See docs/config.md."""

from pydantic import Field

from trainer.config.section import Section


class Response(Section):
    """The wish for one of the task's channels. All but `weight` are in the channel's own unit."""

    target: float
    scale: float = Field(gt=0.0)  # the width of its reward
    weight: float = Field(default=1.0, ge=0.0, le=1000.0)  # 0: it is judged, and not rewarded
    within: float | None = Field(default=None, ge=0.0)  # of `target` is enough; null: not judged
