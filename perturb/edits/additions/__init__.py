"""Where `insertion` gets its text: labelled hallucinations, the answer or the source itself, and templates."""
