"""What runs beside a user's function, here or in the interpreter that `python=` names.

These modules import only the standard library and each other, and must work on Python 3.8.
"""
