"""Groups a set of articles by event, and summarises each event."""
