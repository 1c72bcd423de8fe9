"""Training on a device, without torch."""
