"""A command that a test can signal."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def asking(variables, *arguments):
    command = [sys.executable, "-m", "assetpilot", "ask", *arguments]
    pipe = subprocess.PIPE
    # A test run under nohup would pass on that hang-ups are ignored.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(command, env=os.environ | variables, stdout=pipe, stderr=pipe, text=True) as process:
        signal.signal(signal.SIGHUP, inherited)
        try:
            yield process
        finally:
            process.kill()
