"""The stages in order: the Python API."""
