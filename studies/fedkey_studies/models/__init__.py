"""The models that several studies use."""
