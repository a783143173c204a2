"""Values at listed points, put on a grid."""
