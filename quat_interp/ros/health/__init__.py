"""What the node says about itself, in the log and on /diagnostics."""
