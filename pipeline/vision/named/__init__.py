"""The mathematics of `named`: looks, where a name is in them, and which photos get one."""
