"""Config, tasks, learners, brains, runs, evaluation and the command line."""

import os

# ONNX Runtime otherwise reports its use to Microsoft. It reads this once, as it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
