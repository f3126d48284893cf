"""The YAML config: a superset of the ML-Agents trainer config."""
