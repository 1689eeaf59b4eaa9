"""The benchmark: see doc/testing.md."""
