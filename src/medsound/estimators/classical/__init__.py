"""Models of feature vectors. scikit-learn is slow to import, so each waits until it is used."""
