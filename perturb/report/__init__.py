"""A run's figures as text. `wording` makes every sentence; `text` and `page` lay them out."""
