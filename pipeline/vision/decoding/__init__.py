"""The steps of `pipeline.vision.decode` that Pillow leaves to its caller."""
