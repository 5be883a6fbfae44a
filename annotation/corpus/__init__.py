"""Documents, their tables, and the keys that are asked of them."""
