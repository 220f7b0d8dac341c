"""ONNX graphs: building them, tracing them from torch, and running them."""
