"""One device: its text, its suggestions, and its part in rounds."""
