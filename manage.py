#!/usr/bin/env python
"""The same entry as the installed `imgsim` command."""

from imgsim_site.cli import main

if __name__ == "__main__":
    main()
