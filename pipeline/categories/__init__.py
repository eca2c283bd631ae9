"""Which category a name stands for, and which photos leave one or stay out of it."""
