"""What several packages share: the users' error, safe files, run folders and FedMask's bit."""
