"""How the output follows a plan within the limits."""
