"""Everything that can be taken away from a study, and the job that writes the large files."""
