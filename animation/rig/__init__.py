"""The control rig: a walk or a run in, gaits of every speed and turn rate out."""
