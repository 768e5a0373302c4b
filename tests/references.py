"""Values computed apart from tabrl, by linear programs and plain simulations, keyed by id."""

import json
from pathlib import Path

REFERENCES = json.loads((Path(__file__).parent / "data" / "reference-values.json").read_text(encoding="utf-8"))
