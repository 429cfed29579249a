"""`perex serve`."""

import os
import socket

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="0: any free one.  [default: the first free one from 5000]"
)
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="Also accept this name in the Host header."
)
@click.option("--no-token", is_flag=True, help="Let anyone who can reach the server use it.")
def serve(host: str, port: int | None, names: tuple[str, ...], no_token: bool) -> None:
    """Serve the page and the HTTP API."""
    from app.web import server
    from app.web.access_control import AccessPolicy

    os.umask(0o077)  # Whatever the server stores is private to the user.
    with server.lock_data_directory():
        listener = server.open_listener(host, port)
        address, bound_port = listener.getsockname()[:2]
        access = AccessPolicy.from_listener(host, (address, bound_port), names=names, no_token=no_token)
        display_host = socket.gethostname() if address in {"0.0.0.0", "::"} else host
        url = f"http://{f'[{display_host}]' if ':' in display_host else display_host}:{bound_port}/"
        if access.url_token:
            url += f"?token={access.url_token}"
        server.run_server(
            listener, access, lambda: click.echo(f"perex is running at {url}\nPress Ctrl-C to stop it.")
        )
