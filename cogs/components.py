"""Sends each button press and form to the cog named at the start of its custom id."""

from typing import Any

import discord

from bot.client import Interaction, LabBot
from cogs.errors import report_error
from solver.errors import InputError


async def on_interaction(interaction: Interaction) -> None:
    if interaction.type not in (discord.InteractionType.component, discord.InteractionType.modal_submit):
        return
    data: Any = interaction.data
    name, _, rest = data["custom_id"].partition(":")
    try:
        if name not in interaction.client.routes:
            raise InputError("This button has expired.", hint="Run the command again.")
        await interaction.client.routes[name](interaction, rest)
    except Exception as error:
        await report_error(interaction, error)


async def setup(bot: LabBot) -> None:
    bot.add_listener(on_interaction)
