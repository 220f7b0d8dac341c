"""Networks and losses. They import with torch and NumPy alone."""
