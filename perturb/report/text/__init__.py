"""Layouts for a terminal, for Markdown and for other programs."""
