"""Prose, Markdown and records as facts with offsets, and which fact supports which claim."""

# Raise it when claims, sentences or numbers are told otherwise: the detectors that share this reading score by it.
READING_EDITION = 3
