"""Pretrained networks. Modules that do not bear one's name serve any of them."""
