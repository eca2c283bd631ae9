"""Labelling a whole pool from a few answers: what to ask, what to infer, and when to stop."""
