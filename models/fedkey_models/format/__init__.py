"""The files of a bundle: its manifest, its weights and their step sizes."""
