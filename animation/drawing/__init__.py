"""Pictures of characters, made with no display or GPU."""
