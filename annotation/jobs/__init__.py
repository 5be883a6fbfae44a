"""Background work. The row is the truth; a message only carries its id."""
