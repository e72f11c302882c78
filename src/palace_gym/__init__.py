"""Simulate and compare multi-agent coordination.

`__init__.pyi` lists the names. They load on first use, so that importing this is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
