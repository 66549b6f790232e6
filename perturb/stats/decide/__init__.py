"""Choosing a checker and its threshold: evidence -> candidates -> the choice -> its record."""
