"""A device's part in federated rounds."""
