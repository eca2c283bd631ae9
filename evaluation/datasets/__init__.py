"""From raters to a dataset: agreed labels, agreed boxes, and their downloads."""
