"""Tasks, and their way from two labels to a decision."""
