"""`python -m medsound` is the `medsound` command."""

from medsound.cli import main

if __name__ == "__main__":
    main()
