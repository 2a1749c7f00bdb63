"""Immutable descriptions of what to draw."""
