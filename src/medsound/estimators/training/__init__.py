"""The one training loop and what it runs on. It needs torch and NumPy alone."""
