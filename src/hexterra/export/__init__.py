"""Outputs other than a single picture."""
