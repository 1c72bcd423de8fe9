"""The operator's commands, backups and release statistics."""
