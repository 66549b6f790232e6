"""Whether catch rates on our edits predict those on errors that we did not make. See docs/evidence.md."""
