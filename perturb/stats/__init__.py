"""Cases and verdicts to figures. Pure functions, and seeded where they resample."""
