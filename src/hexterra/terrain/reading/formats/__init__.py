"""A reader for each format, which gives a `Dataset`. `opening` chooses among them."""
