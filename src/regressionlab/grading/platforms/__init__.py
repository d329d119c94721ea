"""Learning platforms: their `downloads`, their `rosters`, and the `uploads` that they take."""
