"""The personal model, which is learnt from one person's text and stays on their device."""
