"""What other features listen to. Receivers run inside the transaction, with the session as sender."""

from blinker import Signal

submitted = Signal()
"""`submission`, `paper`: a submission to a set was stored. It has its id; the set's score is not yet updated."""

remarked = Signal()
"""`submission`, `change`: a stored submission's marks changed."""

corrected = Signal()
"""`question`, `correct`: a regrade changed its key or tolerance.

`correct` takes a stored problem's JSON and gives it corrected, or None where it was worded otherwise.
"""

scores_changed = Signal()
"""`problem_set`, `sittings`, `change`: their scores moved, in a course that is `has_integrations`.

`change` is None for the student's own submission.
"""

practised = Signal()
"""`work`, `answers`, `marks`, `score`: answers to a practice problem were marked, under the student's lock.

`marks` is a `Mark` by part. `score` is None where boxes were only checked, and not submitted.
"""
