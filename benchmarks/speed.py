"""Times every stage and interface beside its baseline, on small and large real inputs.

Usage: python benchmarks/speed.py [labelling] [features] [runs] [training]
"""

import importlib
import sys

from timing import HEADER

if __name__ == "__main__":
    print(HEADER)
    for part in sys.argv[1:] or ("labelling", "features", "runs", "training"):
        importlib.import_module(part).main()
