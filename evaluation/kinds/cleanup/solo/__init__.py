"""“Label it myself”: an admin is the one rater of a clean-up, with nothing in their way."""
