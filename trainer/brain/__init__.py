"""Everything between raw body states and joint targets, and its ONNX file.

Engines, networks and files put the N characters first. In between, here and in the tasks, they
come last: a number is [N], a vector [3, N] and a vector per body [B, 3, N]. Every operation then
runs along whole rows, which is several times faster than along axes of three or four.
"""
