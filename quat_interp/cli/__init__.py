"""The `quat-interp` command: one module for each subcommand."""
