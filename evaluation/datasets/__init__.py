"""A study's labelled photos and boxes, as datasets to train on."""
