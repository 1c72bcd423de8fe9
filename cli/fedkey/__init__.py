"""The command line. Each command imports its code when it runs, so that start-up stays quick."""
