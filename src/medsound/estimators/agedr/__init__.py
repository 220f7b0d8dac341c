"""AGEDR: a VAE whose latent blocks are aligned with attributes."""
