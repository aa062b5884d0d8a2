"""What other features listen to. Receivers run inside the transaction, with the session as sender."""

from blinker import Signal

excuse_changed = Signal()
"""`problem_set`, `sittings`: their students were excused from it, or no longer are."""
