"""Pretrained transformers: download, fine-tuning and inference."""
