"""What the tests and the benchmarks share: fields with known answers, file writers and the browser driver."""
