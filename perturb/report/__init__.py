"""A summary as terminal text, Markdown, CSV, HTML or JUnit XML. Nothing here computes a figure."""
