"""The CIFG models in torch, and their training on public text. Needs the `torch` extra."""
