"""What happens to a target before a mode sees it: checks, outliers and timing."""
