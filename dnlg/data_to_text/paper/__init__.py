"""Seifossadat and Sameti's "Stochastic Natural Language Generation Using Dependency Information".

Training counts `events` and the 3-grams of `tagged`. Generating goes through the paper's steps in turn:
`content_plan`, `grow`, `lexicalise` and `order`.
"""

from dnlg.data_to_text.paper.generator import Paper, Realisation, events
from dnlg.data_to_text.paper.order import tagged

__all__ = ["Paper", "Realisation", "events", "tagged"]
