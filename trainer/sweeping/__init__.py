"""`footwork sweep`: a grid of settings and seeds, each an ordinary run, in one table."""
