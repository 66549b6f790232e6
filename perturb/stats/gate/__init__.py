"""Holding a run to bars or to a baseline. A gate that cannot tell does not pass."""
