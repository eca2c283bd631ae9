"""The boxes that people gave this site: which of them count, and how they follow their photos."""
