"""Runs one formula on Python floats, on NumPy blocks or in a numba loop.

A formula is an ordinary function of components. `tracing` calls it once with stand-in values and
writes down each operation as a line of Python, spelt as one of the `dialects` says. `kernel` puts
the input checks in front and picks the back end; `batch` feeds it arrays.
"""
