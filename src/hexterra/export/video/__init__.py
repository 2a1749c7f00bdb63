"""Flights as video, GIF or numbered pictures."""
