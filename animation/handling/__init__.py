"""Motions with a ball: what the ball is, and fitting its path and the hands to each other."""
