"""The flaws of the bundled assignments: a quiet error, an edge and a rare failure for each."""
