"""Figures that describe a pose or a motion."""
