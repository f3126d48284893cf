"""The character description, and what follows from it alone."""
