"""The study of Tezuka and Maeda (2010): the top of each ranking, pooled and judged blind."""
