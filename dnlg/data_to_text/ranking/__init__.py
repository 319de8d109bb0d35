"""Orders a shape's drafts, by consensus above all."""
