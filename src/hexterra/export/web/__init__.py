"""Hex-tiling for three.js, and pages that need only a browser."""
