"""How well a set of photos works, measured in temporary cities. Nothing here changes the operator's data.

`folders` reads the photos into `samples`, `trials` turns those into `outcomes`, and `figures` sums them up.
"""

DEFAULT_BUDGETS = (64, 128, 256, 512, 1024, 4096)
DEFAULT_FOLDS = 5
