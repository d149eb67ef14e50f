"""The parts of `interp_marker`: listener to scene to drawing, and the handle with its drag."""
