"""Works through files of many records, on all cores or on a cluster."""
