"""Text rules, tokenizer, bundle format, ONNX Runtime sessions and the base bundle."""
