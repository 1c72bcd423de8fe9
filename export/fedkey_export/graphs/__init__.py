"""The ONNX graphs of a bundle, for inference and for training."""
