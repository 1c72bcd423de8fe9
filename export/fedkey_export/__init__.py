"""From pretrained torch models to a bundle and its ONNX graphs."""
