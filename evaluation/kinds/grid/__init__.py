"""What the kinds with a page of ticks share."""
