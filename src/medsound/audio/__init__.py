"""Decoding, quality checks, segmentation and padding."""
