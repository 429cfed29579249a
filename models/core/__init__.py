"""Model configuration, the catalog and the bundle interface."""
