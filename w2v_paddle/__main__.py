import sys

from w2v_paddle.cli import main

sys.exit(main())
