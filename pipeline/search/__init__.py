"""Finding photos by words, or by their likeness to others."""
