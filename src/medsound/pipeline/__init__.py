"""What the DVC stages share: their runner, caches and files."""
