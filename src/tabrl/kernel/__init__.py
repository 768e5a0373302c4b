"""Compiling plain Python, the disk cache for it, and the random stream."""

from tabrl.kernel.compiler import checked, inline, kernel, methods, pasted, signed

__all__ = ["checked", "inline", "kernel", "methods", "pasted", "signed"]
