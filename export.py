"""The same as `w2v export`."""

import sys

from w2v_paddle.cli import main

if __name__ == "__main__":
    sys.exit(main(["export", *sys.argv[1:]]))
