"""Fuzz one of the readers with atheris, which is installed apart: `python -m tests.fuzz -h`.

A fault does not end the run. The first input of each kind is kept, beside its traceback.
"""

import argparse
import hashlib
import importlib
import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

from tests.fuzz.harness import TARGETS, strictly

MOST_MEGABYTES = 2048
MOST_CPU_S, MOST_GROWTH_MEGABYTES = 5, 256
"""For one input"""
MOST_WAITING_S = 120
"""libFuzzer's own limit, by the clock, for a hang that Python cannot interrupt"""


class Hang(BaseException):
    """Not an `Exception`, which the reader might catch."""


class Run:
    def __init__(self, target, scratch, faults, cpu_s):
        self.target, self.scratch, self.faults = target, scratch, faults
        self.inputs, self.kinds = 0, set()
        self.began_s, self.cpu_s = time.process_time(), cpu_s

    def try_input(self, data):
        self.inputs, before_mb = self.inputs + 1, peak_megabytes()
        try:
            signal.setitimer(signal.ITIMER_PROF, MOST_CPU_S)
            with strictly():
                self.target.check(data, self.scratch)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if (grown_mb := peak_megabytes() - before_mb) > MOST_GROWTH_MEGABYTES:
                raise MemoryError(f"It raised the peak by {grown_mb} MB")
        except (Exception, Hang) as fault:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.keep(data, fault)
        if (spent_s := time.process_time() - self.began_s) > self.cpu_s:
            print(f"{self.inputs} inputs, {spent_s:.0f} s of CPU, {len(self.kinds)} faults")
            sys.stdout.flush()
            os.kill(os.getpid(), signal.SIGUSR1)  # libFuzzer stops before the next input

    def keep(self, data, fault):
        """Faults are of one kind if the same error comes from the same line of this project."""
        shown = fault
        while isinstance(shown, AssertionError) and shown.__cause__:
            shown = shown.__cause__
        frames = traceback.extract_tb(shown.__traceback__)
        root = str(Path(__file__).parents[2])
        ours = [f for f in frames if f.filename.startswith(root) and f.filename != __file__]
        place = f"{Path(ours[-1].filename).stem}-{ours[-1].lineno}" if ours else "elsewhere"
        if (kind := f"{type(fault).__name__}-{place}") not in self.kinds:
            self.kinds.add(kind)
            (self.faults / f"{kind}.input").write_bytes(data)
            report = "".join(traceback.format_exception(fault))
            (self.faults / f"{kind}.txt").write_text(report, "utf-8", "backslashreplace")


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # Linux counts in kB


def hang(_signal, _frame):
    raise Hang(f"More than {MOST_CPU_S} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, help="for the corpus, which grows, and the faults")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU")
    options = parser.parse_args()
    with atheris.instrument_imports(include=["tagstudio"], enable_loader_override=False):
        target = importlib.import_module(f"tests.fuzz.{options.target}")
    corpus, faults = options.folder / options.target, options.folder / f"{options.target}-faults"
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="fuzz-"))
    for seed in target.seeds(scratch):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    escaped = (
        "".join(f"\\x{byte:02x}" for byte in word.encode(errors="replace")[:64])
        for word in target.WORDS
    )
    (scratch / "words").write_text("".join(f'"{word}"\n' for word in escaped if word), "ascii")

    def mutate(data, most_bytes, seed):
        def blindly(piece):
            return atheris.Mutate(piece, len(piece) + 64)

        return target.mutate(data, random.Random(seed), blindly)[:most_bytes]

    signal.signal(signal.SIGPROF, hang)
    # A large allocation then raises `MemoryError`, which is kept like any other fault.
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEGABYTES << 20,) * 2)
    flags = {
        "dict": scratch / "words",
        "max_len": target.MOST_BYTES,
        "rss_limit_mb": MOST_MEGABYTES,
        "timeout": MOST_WAITING_S,
        "artifact_prefix": f"{faults}/",
        "entropic_scale_per_exec_time": 1,
        "print_final_stats": 1,
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
    run = Run(target, scratch, faults, options.seconds)
    atheris.Setup(arguments, run.try_input, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
