"""The maths, each formula once, as functions of components (quaternions are x, y, z, w).

Formulas are traced, not run on numbers, so they cannot use `if` on a value: they use `select` or
`patch`. On arrays both sides of a choice are computed for every row.
"""
