"""Snapshots, splits and exports."""
