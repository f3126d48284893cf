"""Scoring a brain."""
