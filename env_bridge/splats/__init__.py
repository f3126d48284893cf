"""Gaussian splats: reading a capture, levelling it, and the ground that characters walk on."""
