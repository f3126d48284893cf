"""A training run, from config to exported brain."""
