"""From the sums of a round to new weights, candidates and releases."""
