import sys

from textdet.cli.main import main

sys.exit(main())
