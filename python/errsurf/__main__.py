"""The `errsurf` command."""

import glob
import signal
import sys

from . import _core

DATA_EXTENSIONS = (".csv", ".tsv", ".txt", ".gz", ".parquet", ".xlsx")


def expand_glob(arg: str) -> list[str]:
    """Returns the paths that match `arg`, or `[arg]` if there are none.

    Quotes are already stripped from `sys.argv`, so a formula such as `a*p` looks like a pattern.
    Only an argument with a data file extension is therefore expanded.
    """
    is_pattern = arg.lower().endswith(DATA_EXTENSIONS) and not arg.startswith("-")
    return (sorted(glob.glob(arg.replace("[", "[[]"))) if is_pattern else []) or [arg]


def main() -> int:
    # Python's SIGINT handler would not run until the native code returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "win32":
        # Windows shells do not expand patterns such as `*.csv`.
        return _core.run([match for arg in sys.argv for match in expand_glob(arg)])
    return _core.run(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
