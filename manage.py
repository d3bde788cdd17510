#!/usr/bin/env python
from cairn.cli import main

if __name__ == "__main__":
    main()
