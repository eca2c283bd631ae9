"""The results of a ranking study, as Tezuka and Maeda (2010) report theirs."""
