"""Rollouts and runs on Ray. Only `connection` imports it, and only when it connects."""
