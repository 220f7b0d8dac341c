"""Measures of the channel: everything between the person and the file."""
