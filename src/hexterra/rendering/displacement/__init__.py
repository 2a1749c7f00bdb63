"""Displacement: the crags and stones that stand on the measured surface, as geometry."""
