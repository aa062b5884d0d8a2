from service.people.courses.access import find_student
from service.platform.web.blueprints import api_blueprint, many, no_content
from service.platform.web.context import db, user
from service.sets.actions import find_set
from service.sets.builder import room
from service.sets.builder.schemas import AccessCodeIn, MinutesIn, NoticeIn, RoomOut, Seat, TimeIn
from service.sets.models import ProblemSet
from service.sets.schemas import SetOut

blueprint = api_blueprint("running_exams")


@blueprint.get("/sets/<id:set_id>/seats")
@blueprint.output(many(Seat))
def list_seats(set_id: int) -> list[Seat]:
    """See who has started an exam, their time left, and who has handed in"""
    return room.seats(db(), *find_set(db(), user(), set_id))


@blueprint.post("/sets/<id:set_id>/minutes")
@blueprint.input(MinutesIn, arg_name="body")
@blueprint.output(SetOut)
def add_minutes(set_id: int, body: MinutesIn) -> ProblemSet:
    """Lengthen an exam for everyone, and move its close by as much"""
    actor, problem_set = find_set(db(), user(), set_id)
    room.add_minutes(db(), actor, problem_set, body)
    return problem_set


@blueprint.post("/sets/<id:set_id>/seats/<id:member_id>/time")
@blueprint.input(TimeIn, arg_name="body")
@blueprint.output(Seat)
def give_time(set_id: int, member_id: int, body: TimeIn) -> Seat:
    """Give one student minutes from now, or reopen their paper"""
    actor, problem_set = find_set(db(), user(), set_id)
    return room.seat_of(db(), room.give_time(db(), actor, problem_set, find_student(db(), actor, member_id), body))


@blueprint.get("/sets/<id:set_id>/room")
@blueprint.output(RoomOut)
def get_room(set_id: int) -> RoomOut:
    """Get an exam's access code and notices, as staff"""
    return room.room_of(*find_set(db(), user(), set_id))


@blueprint.put("/sets/<id:set_id>/access-code")
@blueprint.input(AccessCodeIn, arg_name="body")
@blueprint.output(RoomOut)
def set_access_code(set_id: int, body: AccessCodeIn) -> RoomOut:
    """Set or remove the code that students need to start an exam"""
    actor, problem_set = find_set(db(), user(), set_id)
    room.set_access_code(db(), actor, problem_set, body)
    return room.room_of(actor, problem_set)


@blueprint.post("/sets/<id:set_id>/notices")
@blueprint.input(NoticeIn, arg_name="body")
@blueprint.output(RoomOut, status_code=201)
def send_notice(set_id: int, body: NoticeIn) -> RoomOut:
    """Send a notice to every paper of an exam

    An assistant's goes to their own sections.
    """
    actor, problem_set = find_set(db(), user(), set_id)
    room.send_notice(db(), actor, problem_set, body)
    return room.room_of(actor, problem_set)


@blueprint.delete("/sets/<id:set_id>/notices/<id:notice_id>")
@no_content
def withdraw_notice(set_id: int, notice_id: int) -> None:
    """Take a notice off the papers"""
    room.withdraw_notice(db(), *find_set(db(), user(), set_id), notice_id)
