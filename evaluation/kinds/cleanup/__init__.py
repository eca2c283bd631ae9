"""Raters tick the photos of a run that belong to its category, until each one is settled."""
