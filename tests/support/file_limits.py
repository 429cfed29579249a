"""Makes writes fail as they do on a full disk."""

import resource
from contextlib import contextmanager


@contextmanager
def limit_file_size(max_bytes):
    """Within the block, a write past `max_bytes` of any file raises OSError, also in child processes."""
    previous_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, previous_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)
