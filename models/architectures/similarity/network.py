from models.architectures.similarity.config import Config
from models.encoder.lora import add_adapters
from models.encoder.network import SpanEncoder
from models.encoder.pretrained import load_pretrained


def build_siamese_encoder(config: Config) -> SpanEncoder:
    """Return the encoder of `config`, which both sentences of a pair share."""
    network = SpanEncoder(load_pretrained(config.encoder), config.pooling)
    add_adapters(network.transformer, layers=config.trained_layers, rank=config.adapter_rank)
    return network
