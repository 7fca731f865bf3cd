"""Runs the command where its script is not on the path, as tests and benchmarks do."""

import sys

from . import main

sys.exit(main())
