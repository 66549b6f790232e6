"""Cases to verdicts: the detector protocol, specs, scheduling and the cache."""
