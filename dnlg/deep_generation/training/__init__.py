"""The steps of training, as plain functions that know no engine. A pipeline sees nothing else of it.

`pairs` gives each sentence its deep tree, `examples` says what a pair teaches, and `fitting` makes the model.
"""
