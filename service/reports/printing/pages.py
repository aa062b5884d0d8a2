from typing import get_args

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.people.roster.members import sections_of
from service.platform.i18n import N_, _, language
from service.platform.schemas import validate
from service.platform.web.blueprints import page_blueprint
from service.platform.web.context import db, user
from service.platform.web.forms import Form
from service.platform.web.navigation import STAFF, add_entry
from service.platform.web.resending import repeatable
from service.reports.printing import actions
from service.reports.printing.documents import reply
from service.reports.printing.schemas import BATCH, MAX_SPARES, Document, PrintChoices
from service.reports.printing.spare_sheets import spare_sheets_of
from service.sets.actions import find_set

blueprint = page_blueprint("printing")
add_entry("set", 80, "printing.run", N_("Print"), STAFF)


@blueprint.route("/sets/<id:set_id>/print", methods=["GET", "POST"])
@repeatable
def run(set_id: int) -> ResponseReturnValue:
    actor, problem_set = find_set(db(), user(), set_id, "assistant")
    choices = PrintChoices(language=language(), spares=len(spare_sheets_of(db(), problem_set, MAX_SPARES)))
    form = Form(choices.model_dump())
    if form.posted:
        with form.catching():
            choices = form.read(PrintChoices)
            if (chosen := request.form.get("document")) in get_args(Document):
                print_run = actions.PrintRun(db(), actor, problem_set, choices)
                if chosen == "sheets" and not actor.course.locked:
                    print_run.issue()
                print_run.require_sheets()
                query = choices.model_dump(exclude_none=True)
                return redirect(url_for(".document", set_id=set_id, name=chosen, **query))
    listing = actions.PrintRun(db(), actor, problem_set, choices).listing()
    sections = {name: name for name in sections_of(db(), actor)}
    return form.page(
        "printing/run.html",
        actor=actor,
        problem_set=problem_set,
        listing=listing,
        sections=sections and {"": _("All sections"), **sections},
        batches={index + 1: f"{index * BATCH + 1}–{(index + 1) * BATCH}" for index in range(listing.batches)},
        most_spares=MAX_SPARES,
    )


@blueprint.get("/sets/<id:set_id>/print/<any(sheets, keys, solutions):name>")
def document(set_id: int, name: Document) -> ResponseReturnValue:
    choices = validate(PrintChoices, {"language": language(), **request.args.to_dict()})
    print_run = actions.PrintRun(db(), *find_set(db(), user(), set_id), choices)
    return reply(name, print_run.heading, print_run.sheets(), choices.language)


@blueprint.post("/sets/<id:set_id>/print/withdraw")
def withdraw(set_id: int) -> ResponseReturnValue:
    flash(_("Sheets withdrawn: %(count)s.", count=actions.withdraw(db(), *find_set(db(), user(), set_id))))
    return redirect(url_for(".run", set_id=set_id))
