"""From prepared fields to equations: `fit` takes one and `identify` finds one."""
