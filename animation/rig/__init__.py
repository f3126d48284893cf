"""The control rig: one walk cycle in, walks of every speed and turn rate out."""
