# Seconds, and no network: the source of Python's standard library is a million words that everyone has.
corpus: python-stdlib
output: runs/quickstart
epochs: 10
probes: [socket, monday, thread]
