"""The training loop and how each model is fitted. The loop needs torch and NumPy alone."""
