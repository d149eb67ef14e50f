"""`python -m quat_interp`, the same as `quat-interp`."""

import sys

from .cli.main import main

if __name__ == "__main__":
    sys.exit(main())
