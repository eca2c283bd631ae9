"""Raters draw one rectangle on a photo: round its main object, or round its sky."""
