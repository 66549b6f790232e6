"""Why a checker misses: its figures under the conditions of `--vary`, and in slices of the data."""
