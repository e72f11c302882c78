"""Judging a recorded run. Plain code that reads the record alone, and shares no checks with the shield."""

from palace_gym.referee.ruling import Finding, Ruling
from palace_gym.referee.verification import verify

__all__ = ["Finding", "Ruling", "verify"]
