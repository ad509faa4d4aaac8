"""Python runs this as it starts, since `warpschool exec` puts this folder on PYTHONPATH."""

import os
import sys
from importlib.machinery import PathFinder

from warpschool import hooks


def run_the_one_that_this_hides() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(__name__, [path for path in sys.path if path != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


# The folder may also be on the path for the sake of the notebook extension.
if "WARPSCHOOL_STANDIN" in os.environ:
    hooks.install()
run_the_one_that_this_hides()
