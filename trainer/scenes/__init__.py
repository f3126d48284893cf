"""Training in an ordinary ML-Agents scene, which computes its own observations and rewards."""
