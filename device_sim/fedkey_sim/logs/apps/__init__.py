"""The exports of chat apps."""
