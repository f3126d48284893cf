"""Skeletons, clips and characters. Metres, X forward, Y left, Z up, quaternions w, x, y, z."""
