"""A simulation's results: `metrics.json` and the HTML report."""
