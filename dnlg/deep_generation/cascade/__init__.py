"""The four steps from a deep tree to a surface tree (Ballesteros, Bohnet, Mille and Wanner, 2015)."""
