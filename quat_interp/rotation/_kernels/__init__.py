"""Runs one formula on Python floats, on NumPy blocks or in a numba loop.

A formula is an ordinary function of components, written with arithmetic and `operations`.

tracing     calls it once with stand-in values, and writes each operation as a line of Python
dialects    say how floats and NumPy spell those lines
source      turns the lines into a function
signature   says what the formula takes and gives, and puts the input checks in front
scalar, vectorized, loops     wrap the lines for one row, for NumPy and for numba
compiled, loop_cache          compile the loops and keep them; `elementary` is their sin, exp, ...
kernel      is what users call: `entry` takes the usual cases, `arguments` reads the rest,
            `backend` picks the back end, and `blocks` feeds it
"""
