"""The kinds on offer, and a variant with its key and the marks of sample answers. For staff only."""

import problems
from service.attempts.grading import mark_sheet
from service.attempts.release import EVERYTHING, asked_in_running_exam
from service.attempts.views import mark_view, question_view
from service.people.courses.access import require
from service.people.courses.models import Member
from service.platform.errors import ConflictError
from service.platform.i18n import _, language
from service.platform.site import Db
from service.sets.builder.schemas import KindOut, PreviewIn, VariantPreviewOut
from service.sets.checks import findings_on
from service.sets.schemas import QuestionIn


def kinds_on_offer(actor: Member) -> list[KindOut]:
    require(actor, "assistant")
    return [
        KindOut(
            kind=kind.kind,
            title=kind.title.render(language()),
            summary=kind.summary.render(language()),
            topic=kind.topic,
            options=kind.options_model.model_json_schema(),
            correctable=list(kind.correctable),
            starting_points=dict(kind.starting_points()),
        )
        for kind in problems.all_kinds()
    ]


def _suggested(part: problems.Part, mark: problems.Mark) -> list[str]:
    likely = {name for name, verdict in (mark.points or {}).items() if verdict.earned and not verdict.sure}
    return [point.label.render(language()) for point in part.rubric if point.id in likely]


def preview(db: Db, actor: Member, wish: PreviewIn) -> VariantPreviewOut:
    require(actor, "assistant")
    reader, notation = language(), actor.course.notation
    [problem] = problems.generate(wish.kind, wish.seed, 1, wish.options, notation)
    if asked_in_running_exam(db, actor, problem):
        raise ConflictError(_("This cannot be previewed until you have finished the exam that you are sitting."))
    result = mark_sheet(db, actor.course_id, problem, wish.answers) if wish.answers else None
    marks = result.parts if result else {}
    return VariantPreviewOut(
        **dict(question_view(problem, reader)),
        given=problem.to_json()["given"] if "given" in problem.options_model.model_fields else None,
        figure=problem.figure(reader, wish.answers),
        solution=problem.solution(reader),
        key=problem.key(),
        score=result.score if result else None,
        marks={name: mark_view(problem.parts[name], mark, EVERYTHING, reader) for name, mark in marks.items()} or None,
        findings=findings_on(QuestionIn(kind=wish.kind, options=wish.options), notation) if wish.check else [],
        suggested={name: _suggested(problem.parts[name], mark) for name, mark in marks.items() if mark.points},
    )
