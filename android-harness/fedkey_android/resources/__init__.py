"""The language packs, tables and patterns that the Java code reads, as Python writes them."""
