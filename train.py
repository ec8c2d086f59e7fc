"""The same as `w2v train`."""

import sys

from w2v_paddle.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
