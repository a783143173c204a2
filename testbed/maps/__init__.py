"""Fields whose coefficients vary, from solvers that are not pdeid's, and the tests of their maps."""
