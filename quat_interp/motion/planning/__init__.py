"""The modes and paths. Each returns plans, and changes no channel."""
