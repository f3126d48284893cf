"""Rotation maths in NumPy."""
