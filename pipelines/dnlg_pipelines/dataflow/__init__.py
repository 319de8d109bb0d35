"""The three kinds of stage, their cached results, and what every engine does alike."""
