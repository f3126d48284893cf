"""Everything between raw body states and joint targets, and its ONNX file."""
