"""Where the built application starts."""

import multiprocessing
import runpy
import sys

from tagstudio.running.serve import SERVE_OPTION, serve

if __name__ == "__main__":
    multiprocessing.freeze_support()  # libraries start processes too
    if SERVE_OPTION in sys.argv[1:2]:
        serve()
    elif sys.argv[1:2] == ["--run-script"]:  # how check_build.py looks inside
        del sys.argv[:2]
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        from tagstudio.cli.main import main

        main()
