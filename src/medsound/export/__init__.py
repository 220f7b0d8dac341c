"""Exported models: writing, opening and validating them."""
