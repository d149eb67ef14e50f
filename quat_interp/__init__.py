"""Smooth orientations and poses at a fixed rate from slow or irregular targets."""
