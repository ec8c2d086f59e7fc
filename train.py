"""The same as `w2v train`."""

from w2v_paddle.cli import main

if __name__ == "__main__":
    main("train")
