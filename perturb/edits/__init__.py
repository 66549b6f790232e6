"""Items to cases: one shared reading of claims and evidence, and one module per kind or small family."""
