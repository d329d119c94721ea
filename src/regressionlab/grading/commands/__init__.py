"""What each of the instructor's commands does and prints. `regressionlab.cli` parses them."""
