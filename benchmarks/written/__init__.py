"""Edits by a strong writer: the fixed benchmark, and samples of the other shapes. See docs/evidence.md."""
