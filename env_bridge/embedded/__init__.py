"""The embedded engine, on MuJoCo."""
