"""A project of invented reports, for trying Keycell out."""
