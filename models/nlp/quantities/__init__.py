"""Extracts the quantities of a sentence: value, qualifier, kind and subject."""

from models.nlp.quantities.extraction import extract_quantities
from models.nlp.quantities.quantity import TOLLS, Qualifier, Quantity, QuantityKind

__all__ = ["TOLLS", "Qualifier", "Quantity", "QuantityKind", "extract_quantities"]
