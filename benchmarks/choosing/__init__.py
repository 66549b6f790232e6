"""How good a choice do a few labels buy? See docs/evidence.md."""
