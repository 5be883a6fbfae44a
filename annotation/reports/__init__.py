"""Progress, agreement and the results sheet."""
