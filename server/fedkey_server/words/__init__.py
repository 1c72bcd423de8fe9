"""New words: the ballots that find them, the filters, and the operator's review."""
