"""Programs that run beside the node: the demo, and what RViz shows."""
