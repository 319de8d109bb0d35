"""A trained model of either generator: how it is opened, and what programs may ask of it."""
