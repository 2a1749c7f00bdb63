"""Draw many shots of one scene, on this machine or on a cluster."""
