"""What a behaviour with a `skill:` block takes in place of ML-Agents' defaults."""

from typing import Any

SKILL_DEFAULTS: dict[str, Any] = {
    "hyperparameters": {
        "batch_size": 1024,
        "buffer_size": 4096,
        "learning_rate": 5e-4,
        "learning_rate_schedule": "adaptive",
        "beta": 0.0,
        "epsilon": 0.2,
        "lambd": 0.8,
        "advantage_clip": 2.0,
        "num_epoch": 4,
    },
    "network_settings": {"normalize": True, "hidden_units": [128, 128]},
    "reward_signals": {"extrinsic": {"gamma": 0.95}},
    "time_horizon": 4,
    "max_steps": 3_000_000,
    "summary_freq": 50_000,
    "checkpoint_interval": 250_000,
}
