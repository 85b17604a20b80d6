"""Run as a script: runs the command in its arguments, and kills it when standard input closes.

The system closes that pipe however the parent ends, even by SIGKILL, on Linux, macOS and Windows alike.
"""

import os
import signal
import subprocess
import sys
import threading


def main() -> None:
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: child.kill())

    def kill_when_abandoned() -> None:
        os.read(0, 1)
        child.kill()

    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    sys.exit(child.wait())


if __name__ == "__main__":
    main()
