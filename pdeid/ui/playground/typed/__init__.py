"""The Playground with any equation. `sketch`, `rediscovery` and `trial` run in worker processes."""
