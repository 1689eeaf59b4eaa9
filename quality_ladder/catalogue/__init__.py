"""Ladders for many titles, as tasks of Dask. Only `cluster` needs the optional extra."""
