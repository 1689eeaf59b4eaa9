"""Scores the renditions of an encoding ladder with the quality filters, and picks its rungs."""
