"""One trainer for every architecture. Only `trainer`, `checkpoint` and `state_dict` import torch."""
