"""Worlds that step characters towards joint targets. No rewards, no learning."""
