"""The normal form of what a cell says: sign, scale and separators applied."""
