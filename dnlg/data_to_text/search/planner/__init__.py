"""The sentence planner: says any graph of facts by joining whole clauses, learned or made from names."""
