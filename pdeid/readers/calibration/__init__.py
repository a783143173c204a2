"""From what is stored to what was measured: coordinates, units, missing values and the camera."""
