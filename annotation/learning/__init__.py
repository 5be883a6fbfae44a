"""Model versions and their suggestions."""
