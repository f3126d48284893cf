"""Learners. They know nothing of characters."""
