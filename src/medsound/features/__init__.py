"""Clips to model inputs."""
