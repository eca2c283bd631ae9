class UserError(Exception):
    """An expected failure. Its message is one sentence: the cause, and what to do next."""
