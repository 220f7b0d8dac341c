"""The page on which a study's doubtful recordings are heard. It holds patients' audio."""
