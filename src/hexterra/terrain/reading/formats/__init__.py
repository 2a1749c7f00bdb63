"""A reader for each format, which gives a `SourceDataset`. `opening` chooses among them."""
