"""Unity's and Unreal's editors, and their built players, as engines."""
