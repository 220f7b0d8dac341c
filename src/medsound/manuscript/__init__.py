"""The files for a paper: figures, tables, methods, and the measures of each recording."""
