"""The cameras and suns of flights and datasets."""
