"""What a character is asked to do: goals, starts, rewards and ends."""
