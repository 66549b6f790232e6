"""The built-in checkers, one module each. They reach `perturb` through entry points, as a plugin would."""
