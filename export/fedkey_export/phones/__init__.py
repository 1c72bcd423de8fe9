"""Model files for other phone apps: whole ONNX models and ExecuTorch programs."""
