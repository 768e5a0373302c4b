"""Compiling plain Python, the disk cache for it, and the random stream."""

from tabrl.kernel.compiler import inline, kernel, methods

__all__ = ["inline", "kernel", "methods"]
