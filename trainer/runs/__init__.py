"""Run folders, checkpoints, and what a run shows while it trains."""
