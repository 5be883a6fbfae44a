"""The IEMT model: which cell of a table holds a key's value."""
