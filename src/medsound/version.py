"""The release. It stands alone so that any module can import it."""

__version__ = "0.2.0"
