"""The mathematics of `deep`: descriptors, senses, scores and picks, and fitting its model."""
