"""The jobs `train` and `deepen`, and the stages that learn each part of a model."""
