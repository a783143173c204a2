"""From a field to what can be fitted: its telling part, without gaps, and its noise."""
