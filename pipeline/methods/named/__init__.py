"""`named`: picks that show what the category's name says."""
