"""The sun, the sky, the haze and the terrain's shadows."""
