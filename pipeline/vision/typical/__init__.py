"""Tezuka and Maeda, "Finding Typical Images from Web Search Results Using Aspect Model", 2010."""
