"""MuJoCo Warp: the embedded engine's physics on a GPU. It needs the extra `gpu`."""
