"""Writing a network as ONNX, from weights that are plain arrays."""
