"""From a source to examples: read, count, encode, subsample."""
