"""The neural baselines, and what fits any torch module."""
