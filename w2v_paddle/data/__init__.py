"""From a source to examples: read, count, encode, subsample."""

BOUNDARY = -1  # the id that stands between sentences
CHUNK = 256  # corpus positions that a worker takes at a time
