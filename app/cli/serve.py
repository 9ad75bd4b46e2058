"""`firth serve`."""

import typer

from app.cli.flags import with_settings
from app.settings import Settings

commands = typer.Typer()


@commands.command()
@with_settings(variables=True)
def serve(settings: Settings) -> None:
    """Serve the store's live models over HTTP."""
    from app import server

    server.serve(settings)
