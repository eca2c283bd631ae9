"""The mathematics of `named`: looks, where a name is in them, and the choice of what to look at."""
