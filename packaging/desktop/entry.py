"""Where the built application starts."""

import multiprocessing

from tagstudio.cli.main import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the worker process is this same program
    main()
