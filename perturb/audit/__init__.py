"""The Python API: an audit's stages in order, and the runs that they make."""
