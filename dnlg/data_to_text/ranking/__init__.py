"""Orders a shape's candidates, by minimum Bayes risk above all."""
