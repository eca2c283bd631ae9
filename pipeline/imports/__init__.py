"""Imports: the jobs that turn a source into pools of photos."""
