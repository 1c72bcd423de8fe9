"""Few-shot sentiment classification on three nodes."""
