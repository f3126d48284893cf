"""ML-Agents' messages, and the ways in which they reach an editor or a built player."""
