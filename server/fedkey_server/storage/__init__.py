"""What the aggregator keeps on disk: the database, the model files and the keys."""
