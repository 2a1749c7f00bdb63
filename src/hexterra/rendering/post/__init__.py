"""What is done to the shaded image: tone mapping, anti-aliasing, lines and lenses."""
