"""How a sweep's brains are scored. Apart from the ledger, so that a node reads it without torch."""

from pydantic import BaseModel


class Scoring(BaseModel):
    """As `score_brain` takes them."""

    episodes: int = 100
    seconds: float | None = None
    push_newtons: float = 0.0
