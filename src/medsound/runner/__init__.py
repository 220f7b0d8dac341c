"""What DVC needs: fingerprints, caches, and running a stage."""
