"""What the aggregator keeps on disk: the database, the model files and the keys."""

# A backup holds the tables that `TableBase` knows, so each file of tables is imported here.
from fedkey_server.storage import meeting_table, word_tables  # noqa: F401
