"""The jobs as dataflow: stages, the engine that runs them, and the folders that they publish."""
