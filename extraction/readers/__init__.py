"""Turns files into documents: tables and prose, in reading order."""
