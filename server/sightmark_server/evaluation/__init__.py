"""How well a set of photos works, measured on temporary indexes. Nothing here changes the operator's data.

Photos become `samples`, which `splits` divides. `trials` turns each split into `outcomes`, and `figures` sums them up.
`folders` does all that for `sightmark evaluate`.
"""

DEFAULT_BUDGETS = (64, 128, 256, 512, 1024, 4096)
DEFAULT_FOLDS = 5
