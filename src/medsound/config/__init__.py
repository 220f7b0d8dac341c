"""The params, the catalogue of models, and the files of a study. No result is computed here."""
