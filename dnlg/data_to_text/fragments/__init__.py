"""Cuts training trees into fragments, and grows new trees from them."""
