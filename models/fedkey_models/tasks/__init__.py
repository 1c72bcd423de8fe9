"""One file for each task. The file is named after the task, and defines its TaskSpec as `SPEC`."""
