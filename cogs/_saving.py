"""Adding a formula to the server's book."""

from bot.client import Interaction
from bot.jobs.formula import saved_report
from bot.store.formulas import FormulaBook
from cogs._context import write
from cogs._reply import post, working
from cogs._ui import Field, form_texts, is_form_reply, show_form
from solver.game.formula import Formula


async def save_formula(interaction: Interaction, name: str, formula: Formula) -> None:
    async with working(interaction):
        saved = await write(interaction, lambda scope: FormulaBook(scope).save(name, formula))
        await post(interaction, saved_report(saved))


async def save_pressed(interaction: Interaction, formula: Formula, custom_id: str) -> None:
    if is_form_reply(interaction):
        await save_formula(interaction, form_texts(interaction)[0], formula)
    else:
        await show_form(
            interaction,
            "Save to this server's book",
            custom_id,
            [Field("Name", placeholder=f"our_{formula.result}")],
        )
