"""Thin layers around the engine. Each exists only once it is used, so it costs nothing before."""
