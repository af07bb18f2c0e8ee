"""Both papers' experiments: the runs that they take, and the tables made from those."""
