# drift has Python load this before a provider. gRPC logs the traceback of a failed call, but to nowhere.
import importlib
import logging
import os
import sys

logging.getLogger("grpc").addHandler(logging.StreamHandler())

# The installation may have a module of this name too.
sys.path.remove(os.path.dirname(__file__))
own = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = own
