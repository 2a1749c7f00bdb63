"""What is done to the shaded image: tone mapping, anti-aliasing, tracks and the legend."""
