"""Where the built application starts."""

import multiprocessing
import sys

from tagstudio.running.serve import SERVE_OPTION, serve

if __name__ == "__main__":
    multiprocessing.freeze_support()  # libraries start processes too
    if SERVE_OPTION in sys.argv[1:2]:
        serve()
    else:
        from tagstudio.cli.main import main

        main()
