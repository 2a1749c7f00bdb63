"""Turns what a user gives into a scene: files, arrays, scene files and options."""
