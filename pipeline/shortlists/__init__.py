"""An editor's choice among the picks, and picks as files."""
