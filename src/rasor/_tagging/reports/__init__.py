"""What `rasor crf tag`, `evaluate` and `inspect` report, as plain data."""

from typing import Any

Report = dict[str, Any]
