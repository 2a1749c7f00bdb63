"""Seas and lakes."""
