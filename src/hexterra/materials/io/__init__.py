"""Texture sets as files."""
