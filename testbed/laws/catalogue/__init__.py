"""The laws, each named after the function that solves it in its natural units."""

from testbed.laws.catalogue import patterns, reactions, transport, waves
from testbed.laws.law import Law

LAWS = {
    name: value
    for module in (reactions, transport, waves, patterns)
    for name, value in vars(module).items()
    if isinstance(value, Law)
}
