"""Unknown functions in a law: maps over the axes, and curves of a field."""
