"""Motions on a character, and tables of them."""
