"""A clean-up of whole pools: a model learns from the pages, and an audit says when to stop."""
