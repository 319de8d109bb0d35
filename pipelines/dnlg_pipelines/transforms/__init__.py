"""The generation step inside a user's own Beam pipeline or Spark job."""
