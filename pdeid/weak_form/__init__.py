"""The weak form: a field integrated against derivatives of smooth bumps, so that no data are differentiated.

`bumps` lays them along an axis, `modes` mixes them into test functions whose noise is nearly independent,
`layout` suits them to a movie, and `basis` integrates against them. `integrands` gives a term's function
without the bias of noise, and `system` gives each term its column, with the columns' noise.
"""
