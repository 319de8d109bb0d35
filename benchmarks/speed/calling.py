"""The fresh process of `Lab.call`. It takes `module.function` and JSON arguments, and prints the result."""

import json
import sys
from importlib import import_module

if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    result = getattr(import_module(f"benchmarks.speed.{module}"), function)(*json.loads(sys.argv[2]))
    print(json.dumps(result))
