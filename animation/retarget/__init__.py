"""From a source skeleton's animation to a motion on a character."""
