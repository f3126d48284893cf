"""The real ML-Agents, for what Footwork's own trainer does not do."""
