"""Which files Spark reads and rewrites for a whole statement: TPC-H, TPC-DS, and generated queries and DML."""

from .comparison import judge
from .observation import observe

__all__ = ["judge", "observe"]
