"""Models of format 1, which stored torch tensors. They alone still need torch to be run."""
