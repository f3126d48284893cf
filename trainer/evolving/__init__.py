"""RISE and its comparators: outer loops that edit a task's rewards. See docs/rise.md."""
