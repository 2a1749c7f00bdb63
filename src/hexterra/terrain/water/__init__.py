"""Where water lies on a terrain, and at what elevation."""
