"""The study of Berg and Berg (2009): every method's picks for a category, mixed on one page."""
