"""Classifies network addresses as public or private."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Azure serves each machine's own configuration here, although the range is public.
_AZURE_PLATFORM = IPv4Address("168.63.129.16")
_PRIVATE_TOP_LEVEL_DOMAINS = frozenset(
    {"arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "localhost", "private"}
)


def is_public(address: str) -> bool:
    """Return whether the numeric `address` is globally routable."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        embedded_ipv4 = (
            IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        )
        if embedded_ipv4 is None:
            return parsed in _GLOBAL_UNICAST and parsed.is_global and parsed.teredo is None
        parsed = embedded_ipv4
    return parsed.is_global and not parsed.is_multicast and parsed != _AZURE_PLATFORM


def is_neighbour(local: str, peer: str) -> bool:
    """Return whether `peer` is in the subnet of `local`. IPv6 and some offices use public addresses there."""
    prefix = 64 if ":" in local else 24
    return ip_address(peer) in ip_network(f"{local.partition('%')[0]}/{prefix}", strict=False)


def is_loopback(address: str) -> bool:
    return ip_address(address).is_loopback


def is_public_name(host: str) -> bool:
    """Return whether `host`, which only a proxy can resolve, is under a public top-level domain."""
    domain, _, top_level_domain = host.rstrip(".").rpartition(".")
    return (
        bool(domain) and top_level_domain[:1].isalpha() and top_level_domain not in _PRIVATE_TOP_LEVEL_DOMAINS
    )
