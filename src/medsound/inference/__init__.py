"""Opens and runs an exported model, without torch, DVC or scikit-learn."""
