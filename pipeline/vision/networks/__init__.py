"""Pretrained networks. `weights`, `graph` and `session` serve any of them."""
