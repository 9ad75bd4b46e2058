"""`firth serve`."""

import os
from dataclasses import replace

import typer

from app.cli.flags import with_settings
from app.settings import Settings

commands = typer.Typer()


@commands.command()
@with_settings(variables=True)
def serve(settings: Settings) -> None:
    """Serve the store's live models over HTTP."""
    from app import supervisor

    if settings.api_key is None:  # Typer takes an empty variable for none, which here would open the server to all
        settings = replace(settings, api_key=os.environ.get("FIRTH_API_KEY"))
    supervisor.serve(settings)
