"""From a run's scores to numbers and typed findings. Nothing here makes a sentence, a call or a file.

Data goes one way: run -> table -> outcomes -> metrics -> findings. `perturb.report` then words the findings.
"""
