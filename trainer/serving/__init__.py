"""Footwork's ragdolls as an environment for another trainer."""
