"""Who is let in where: one row at least for every route and method."""

from tests.guards.callers import Row, fill
from tests.guards.furnished import NUMBER, ROSTER
from tests.guards.planted import planted
from tests.school import PASSWORD
from tests.service.lti.campus import hidden
from tests.signing import post_signed

NOBODY = frozenset()
STUDENT = frozenset({"student"})
"""The one whose work it is."""
INSTRUCTOR = frozenset({"instructor"})
THEIR_STAFF = INSTRUCTOR | {"assistant"}
STAFF = THEIR_STAFF | {"other assistant"}
MEMBERS = STAFF | STUDENT | {"classmate"}
ADMINISTRATOR = frozenset({"administrator"})
COURSE_MAKERS = INSTRUCTOR | ADMINISTRATOR | {"outsider"}
SIGNED_IN = MEMBERS | COURSE_MAKERS | {"dropped"}
ANYONE = SIGNED_IN | {"anonymous"}


def both(request, *details, **options):
    """A page and a call of the API at the same path."""
    return Row(request, *details, **options), api(request, *details, **options)


def api(request, *details, **options):
    return Row(request.replace(" /", " /api/v1/"), *details, **options)


def form(path, allowed, body=None, **options):
    return Row(f"GET {path}", allowed, **options), Row(f"POST {path}", allowed, body, **options)


def each(make, request, words, *details, **options):
    """The rows for each of the words that may stand in place of `*`."""
    made = (make(request.replace("*", word), *details, **options) for word in words.split())
    return [row for rows in made for row in ([rows] if isinstance(rows, Row) else rows)]


def start_exams(course):
    for name in MEMBERS:
        course.people[name].api("POST", f"/sets/{course.things['exam']}/start")


def hand_in_exams(course):
    start_exams(course)
    for name in MEMBERS:
        course.people[name].api("POST", f"/sets/{course.things['exam']}/hand-in", {"versions": {}})


def lock(course):
    course.teach("POST", f"{course.course}/lock", {"confirm": True})


def forget_platform(course):
    course.campus.change_platform(client_id="earlier")


def signed(callers, row, secret=None):
    path, body = fill([row.path, row.body], callers.things)
    return post_signed(callers.app, path, secret or callers.secret_for(path), body)


def metrics_secret(callers, row):
    return callers.call(row, None, {"Authorization": f"Bearer {callers.course.site.secret('metrics')}"})


def launch(callers, _row):
    return callers.course.campus.launch("learner", callers.course.link).page


def ticket(callers, _row):
    window = callers.course.campus.launch("teacher", callers.course.campus.course)
    return window.client.post("/lti/continue", data={"ticket": hidden(window.page, "ticket"), "step": "cancel"})


TEXT = planted("sent")
ACCOUNT = {"name": TEXT, "email": "new@example.edu", "password": PASSWORD}
SIGN_IN = {"email": "{newcomer}", "password": PASSWORD}
PASSWORDS = {"current_password": PASSWORD, "new_password": PASSWORD[::-1]}
PERSON = {"name": TEXT, "email": "new@example.edu", "student_id": TEXT, "section": TEXT, "role": "student"}
ANSWERS = {"answers": {"answer": "0.25"}}
OPTIONS = {f"options.{name}": text for name, text in NUMBER["options"].items()}
OVERRIDE = {"points": 2, "reason": TEXT}
LMS_STUDENT = {"set": "{set}", "student": TEXT, "name": TEXT, "language": "zh"}
INVITATION = {"name": TEXT, "origins": "{lms}"}
LMS_URLS = {"authorization_url": "{lms}/auth", "token_url": "{lms}/token", "keys_url": "{lms}/keys"}
PLATFORM = {**INVITATION, **LMS_URLS, "issuer": "{lms}", "client_id": TEXT, "deployments": "1"}
LOGIN = "iss={lms}&client_id={client}&login_hint=learner&target_link_uri=http://localhost/lti/launch"
REGISTER = "openid_configuration={lms}/configuration&registration_token=once"
GRADEBOOKS, POOLS = "canvas moodle moodle-id", "moodle canvas canvas-versions"
POINTS = ["range", "share"]
EARNED = dict.fromkeys(POINTS, True)
SIGNED = {"key": signed, "refusals": (401,), "script": True}
HOLDER = {"refusals": (403, 404, 409)}
"""For what only the person who has taken it can do."""

SITE = [
    Row("GET /healthz", ANYONE),
    Row("GET /metrics", NOBODY, key=metrics_secret, refusals=(401,)),
    Row("GET /openapi.json", ANYONE),
    Row("GET /static/site.css", ANYONE),
    Row("GET /bootstrap/static/css/bootstrap.min.css", ANYONE),
    *each(Row, "GET /language/*?next=/", "en zh", ANYONE),
]

ACCOUNTS = [
    *form("/sign-in?next=/account", ANYONE, SIGN_IN),
    Row("POST /sign-out", SIGNED_IN),
    *form("/welcome/{welcome}", ANYONE, ACCOUNT),
    api("POST /me/rank", SIGNED_IN, {"secret": "{welcome}"}),
    *form("/reset/{reset}", ANYONE, {"new_password": PASSWORD}),
    api("GET /me", SIGNED_IN),
    *form("/account", SIGNED_IN, ACCOUNT),
    api("PUT /me", SIGNED_IN, ACCOUNT),
    *form("/account/password", SIGNED_IN, PASSWORDS),
    api("PUT /me/password", SIGNED_IN, PASSWORDS),
    *form("/account/tokens", SIGNED_IN, {"label": TEXT, "days": 7}),
    api("GET /me/tokens", SIGNED_IN),
    api("POST /me/tokens", SIGNED_IN, {"label": TEXT, "days": 7}),
    Row("POST /account/tokens/{token}/revoke", STUDENT),
    api("DELETE /me/tokens/{token}", STUDENT),
    *both("GET /accounts?q=z&page=1", ADMINISTRATOR),
    Row("POST /accounts", ADMINISTRATOR, {"invitee": TEXT, "rank": "instructor"}),
    *form("/accounts/{account}", ADMINISTRATOR, {"rank": "instructor"}),
    api("GET /accounts/{account}", ADMINISTRATOR),
    api("PUT /accounts/{account}/rank", ADMINISTRATOR, {"rank": "instructor"}),
    *both("POST /accounts/{account}/reset-link", ADMINISTRATOR),
    api("GET /rank-invitations", ADMINISTRATOR),
    api("POST /rank-invitations", ADMINISTRATOR, {"invitee": TEXT}),
    Row("POST /rank-invitations/{offer}/withdraw", ADMINISTRATOR),
    api("DELETE /rank-invitations/{offer}", ADMINISTRATOR),
]

COURSES = [
    Row("GET /", SIGNED_IN),
    api("GET /courses", SIGNED_IN),
    *form("/courses/new", COURSE_MAKERS, {"title": TEXT, "time_zone": "Asia/Shanghai", "convention.biases": "2"}),
    api("POST /courses", COURSE_MAKERS, {"title": TEXT}),
    *both("GET /courses/{course}", MEMBERS),
    *form("/courses/{course}/settings", INSTRUCTOR, {"title": TEXT, "convention.peepholes": "true"}),
    api("PUT /courses/{course}", INSTRUCTOR, {"title": TEXT}),
    api("GET /courses/{course}/join-link", INSTRUCTOR),
    *both("POST /courses/{course}/join-link", INSTRUCTOR),
    api("DELETE /courses/{course}/join-link", INSTRUCTOR),
    Row("GET /join/{join}", ANYONE),
    Row("POST /join/{join}", ANYONE - {"dropped"}, ACCOUNT),
    api("POST /join", SIGNED_IN - {"dropped"}, {"code": "{join}"}),
    api("GET /courses/{course}/loose-ends", INSTRUCTOR),
    *form("/courses/{course}/end-of-term", INSTRUCTOR, {"confirm": "true"}),
    Row("GET /courses/{course}/end-of-term?", INSTRUCTOR, first=lock),
    api("POST /courses/{course}/lock", INSTRUCTOR, {"confirm": True}),
    Row("POST /courses/{course}/unlock", INSTRUCTOR, first=lock),
    api("DELETE /courses/{course}/lock", INSTRUCTOR, first=lock),
    *both("GET /courses/{course}/export", INSTRUCTOR),
    Row("GET /courses/{course}/copy", INSTRUCTOR),
    *both("POST /courses/{course}/copy", INSTRUCTOR, {"title": TEXT, "first_day": "2090-09-01"}),
]

PEOPLE = [
    Row("GET /courses/{course}/people?q=z&section=&show=current&page=1", STAFF),
    api("GET /courses/{course}/students?q=z&section=", STAFF),
    api("GET /courses/{course}/staff", STAFF),
    *form("/courses/{course}/people/new?role=assistant", INSTRUCTOR, PERSON | {"assists": TEXT}),
    api("POST /courses/{course}/people", INSTRUCTOR, PERSON),
    *form("/courses/{course}/people/{member}", INSTRUCTOR, PERSON),
    api("GET /courses/{course}/people/{member}", THEIR_STAFF),
    api("PUT /courses/{course}/people/{member}", INSTRUCTOR, PERSON),
    *each(both, "POST /courses/{course}/people/{member}/*", "drop restore", INSTRUCTOR),
    *both("POST /courses/{course}/people/{member}/invitation", INSTRUCTOR),
    Row("GET /courses/{course}/people/{member}/erase", INSTRUCTOR),
    *both("POST /courses/{course}/people/{member}/erase", INSTRUCTOR, {"name": planted("student")}),
    Row("GET /courses/{course}/invitations", INSTRUCTOR),
    *both("POST /courses/{course}/invitations", INSTRUCTOR, {"format": "csv", "renew": "true"}),
    Row("GET /invitation/{invitation}", ANYONE),
    # The classmate has no place on the roster yet; the others in the course would end with two.
    Row("POST /invitation/{invitation}", ANYONE - STAFF - STUDENT - {"dropped"}, ACCOUNT, refusals=(409,)),
    api("POST /invitations/accept", SIGNED_IN - STAFF - STUDENT - {"dropped"}, {"secret": "{invitation}"}, **HOLDER),
    *form("/invitation/{invitation}/sign-in", ANYONE, SIGN_IN),
    *form("/courses/{course}/roster", INSTRUCTOR, ROSTER.encode()),
    api("POST /courses/{course}/roster/preview?sheet=", INSTRUCTOR, ROSTER.encode()),
    Row("POST /courses/{course}/roster/import", INSTRUCTOR, {"roster": "{roster}", "drop": "{member}"}),
    api("POST /courses/{course}/roster", INSTRUCTOR, {"roster": "{roster}", "drop": ["{member}"]}),
    *both("GET /courses/{course}/roster/matches", INSTRUCTOR),
    Row("POST /courses/{course}/roster/matches", INSTRUCTOR, {"pairs": "{joined} {listed}"}),
    api("POST /courses/{course}/roster/matches", INSTRUCTOR, {"pairs": [{"joined": "{joined}", "listed": "{listed}"}]}),
]

SETS = [
    api("GET /courses/{course}/sets", MEMBERS),
    *form("/courses/{course}/sets/new", INSTRUCTOR, {"title": TEXT, "format": "exam", "time_limit_minutes": 60}),
    api("POST /courses/{course}/sets", INSTRUCTOR, {"title": TEXT, "questions": [{"kind": "number"}]}),
    *both("GET /courses/{course}/ready-made-sets", INSTRUCTOR),
    *both("POST /courses/{course}/ready-made-sets/rnn", INSTRUCTOR),
    Row("GET /courses/{course}/set-files", INSTRUCTOR),
    *both("POST /courses/{course}/set-files", INSTRUCTOR, "{set_file}"),
    Row("GET /sets/{set}", MEMBERS),
    Row("GET /sets/{draft}", STAFF),
    api("GET /sets/{set}", STAFF),
    *both("GET /sets/{set}/file", STAFF),
    *form("/sets/{draft}/update", INSTRUCTOR, "{set_file}"),
    api("PUT /sets/{draft}/file", INSTRUCTOR, "{set_file}"),
    *form("/sets/{set}/rules", INSTRUCTOR, {"title": TEXT, "due_at": "2090-01-01T08:00", "late_penalty_percent": 5}),
    api("PATCH /sets/{set}", INSTRUCTOR, {"title": TEXT, "due_at": "2090-01-01T08:00Z", "attempts": 9}),
    *both("POST /sets/{set}/release", INSTRUCTOR),
    *both("POST /sets/{draft}/publish", INSTRUCTOR),
    *both("POST /sets/{set}/unpublish", INSTRUCTOR),
    *both("POST /sets/{set}/copy", INSTRUCTOR),
    Row("POST /sets/{draft}/delete", INSTRUCTOR),
    api("DELETE /sets/{draft}", INSTRUCTOR),
    Row("POST /sets/{exam}/trial", STAFF, first=start_exams),
    api("DELETE /sets/{exam}/trial", STAFF, first=start_exams),
]

QUESTIONS = [
    api("GET /courses/{course}/kinds", STAFF),
    Row("POST /courses/{course}/preview/number", STAFF, OPTIONS | {"seed": 1, "answers.answer": TEXT}),
    api("POST /courses/{course}/preview", STAFF, NUMBER | {"seed": 1, "answers": {"answer": TEXT}}),
    Row("GET /sets/{exam}/questions", INSTRUCTOR),
    *both("POST /sets/{set}/questions", INSTRUCTOR, {"kind": "number", "points": 5}),
    *form("/sets/{set}/questions/new/number", INSTRUCTOR, OPTIONS),
    Row("GET /sets/{exam}/questions/new/own-concept", INSTRUCTOR),
    Row("GET /sets/{exam}/questions/new/lstm-backward", INSTRUCTOR),
    Row("GET /sets/{exam}/questions/new/concept-check", INSTRUCTOR),
    api("GET /sets/{set}/removed-questions", STAFF),
    Row("GET /questions/{question}", STAFF),
    Row("POST /questions/{question}", INSTRUCTOR, OPTIONS | {"points": 5}),
    Row("POST /questions/{question}/place", INSTRUCTOR, {"position": 2}),
    api("PATCH /questions/{question}", INSTRUCTOR, {"position": 2, "points": 5}),
    *both("POST /questions/{question}/copy", INSTRUCTOR),
    *both("POST /questions/{removed}/restore", INSTRUCTOR),
    Row("POST /questions/{question}/remove", INSTRUCTOR),
    api("DELETE /questions/{question}", INSTRUCTOR),
]

ALLOWANCES = [
    *both("GET /sets/{set}/extensions?student={member}", STAFF),
    Row("POST /sets/{set}/extensions", INSTRUCTOR, {"member_id": "{member}", "due_at": "2090-01-01T08:00"}),
    api("PUT /sets/{set}/extensions/{member}", INSTRUCTOR, {"extra_attempts": 2}),
    Row("POST /sets/{set}/extensions/{member}/withdraw", INSTRUCTOR),
    api("DELETE /sets/{set}/extensions/{member}", INSTRUCTOR),
    *both("GET /courses/{course}/extra-time", STAFF),
    Row("POST /courses/{course}/extra-time", INSTRUCTOR, {"member_id": "{member}", "percent": 50}),
    api("PUT /courses/{course}/extra-time/{member}", INSTRUCTOR, {"percent": 50}),
    Row("GET /sets/{exam}/live", STAFF, first=start_exams),
    api("GET /sets/{exam}/seats", STAFF, first=start_exams),
    Row("POST /sets/{exam}/live", INSTRUCTOR, {"minutes": 5}),
    api("POST /sets/{exam}/minutes", INSTRUCTOR, {"minutes": 5}),
]

ANSWERING = [
    api("GET /courses/{course}/papers", MEMBERS),
    *both("GET /sets/{set}/paper", MEMBERS),
    *both("GET /sets/{draft}/paper", STAFF),
    *both("GET /sets/{every_kind}/paper", MEMBERS),
    Row("GET /sets/{exam}/paper", MEMBERS),
    Row("GET /sets/{exam}/paper?", MEMBERS, first=start_exams),
    *both("POST /sets/{exam}/start", MEMBERS),
    Row("GET /sets/{exam}/clock", MEMBERS, first=start_exams, script=True),
    Row("GET /sets/{exam}/receipt", MEMBERS, first=hand_in_exams),
    *both("POST /sets/{exam}/hand-in", MEMBERS, {"versions": {}}, first=start_exams, script=True),
    *both("GET /problems/{problem}", STUDENT),
    *both("GET /problems/{practice}", STUDENT),
    *both("PUT /problems/{problem}/draft", STUDENT, ANSWERS | {"version": 1}, script=True),
    *both("POST /problems/{problem}/submissions", STUDENT, ANSWERS, script=True),
    *both("POST /problems/{essay}/submissions", STUDENT, {"answers": {"answer": TEXT}}, script=True),
    *both("POST /problems/{problem}/reading", STUDENT, {"part": "answer", "text": TEXT}, script=True),
    api("GET /problems/{dropped_problem}", NOBODY),
    Row("GET /courses/{course}/practice", MEMBERS),
    *both("POST /courses/{course}/practice", MEMBERS, {"kind": "rnn-forward"}),
    *both("GET /courses/{course}/mistakes", MEMBERS),
    Row("POST /courses/{course}/mistakes", STUDENT, {"mistake": "{mistake}"}, refusals=(404, 422)),
    api("POST /courses/{course}/mistakes/practice", STUDENT, {"mistake": "{mistake}"}, refusals=(404, 422)),
]

MARKING = [
    *both("GET /sets/{set}/students/{member}", THEIR_STAFF),
    *both("POST /sets/{exam}/students/{member}", THEIR_STAFF),
    Row("POST /problems/{problem}/override", THEIR_STAFF, OVERRIDE),
    api("PUT /problems/{problem}/override", THEIR_STAFF, OVERRIDE),
    api("DELETE /problems/{problem}/override", THEIR_STAFF),
    *both("GET /problems/{problem}/disputes", STUDENT),
    *both("GET /problems/{essay}/disputes", STUDENT),
    *both("POST /problems/{sheet}/disputes", STUDENT, {"part": "h2", "message": TEXT}),
    *both("GET /courses/{course}/disputes", STAFF),
    *both("POST /disputes/{dispute}/reply", THEIR_STAFF, {"reply": TEXT, "points": 3}),
    *both("GET /courses/{course}/audit?before=999999", STAFF),
    *both("GET /questions/{question}/regrades", INSTRUCTOR),
    Row("POST /questions/{question}/regrades", INSTRUCTOR, OPTIONS | {"reason": TEXT}),
    api("POST /questions/{question}/regrades", INSTRUCTOR, {"reason": TEXT, "options": {"key": "1"}}),
    *both("GET /regrades/{regrade}", INSTRUCTOR),
    Row("GET /regrades/{regrade}/progress", INSTRUCTOR, script=True),
    Row("POST /regrades/{regrade}", INSTRUCTOR, {"may_lower": "true"}),
    api("POST /regrades/{regrade}/apply", INSTRUCTOR),
    *both("GET /courses/{course}/review", STAFF),
    *both("GET /courses/{course}/review/agreement", STAFF),
    *both("POST /courses/{course}/review/claim", STAFF),
    api("POST /courses/{course}/review/claim?", {"assistant"}, {"submission": "{submission}"}, **HOLDER),
    api("DELETE /courses/{course}/review/claim", STAFF),
    Row("POST /courses/{course}/review/rulings", {"assistant"}, {"item": "{held}", "points-{held}": POINTS}, **HOLDER),
    api("POST /courses/{course}/review/rulings", {"assistant"}, {"rulings": {"{held}": EARNED}}, **HOLDER),
]

RESULTS = [
    *both("GET /courses/{course}/gradebook?search=z&section=&sort=total&page=1", STAFF),
    *both("GET /courses/{course}/gradebook.csv", STAFF),
    *both("GET /courses/{course}/gradebook.xlsx", STAFF),
    *each(both, "GET /courses/{course}/gradebook/*?set_id={set}", GRADEBOOKS, STAFF),
    *each(both, "GET /courses/{course}/gradebook/*.csv?provisional=include&unidentified=omit", GRADEBOOKS, STAFF),
    *both("GET /courses/{course}/gradebook/students/{member}", THEIR_STAFF),
    *both("GET /sets/{set}/scores?sort=name", STAFF),
    *both("GET /sets/{set}/scores.csv", STAFF),
    *both("GET /sets/{set}/scores.xlsx", STAFF),
    *both("GET /sets/{set}/insight?section=", STAFF),
    Row("GET /sets/{every_kind}/insight", STAFF),
    *both("GET /sets/{set}/lookalikes", STAFF),
]

PAPER = [
    *both("GET /sets/{set}/print", STAFF),
    Row(
        "POST /sets/{exam}/print",
        STAFF,
        {"document": "sheets", "spares": 1, "batch": 1, "section": "", "language": "zh"},
    ),
    api("POST /sets/{exam}/print", STAFF, {"spares": 1}),
    Row("GET /sets/{set}/print/sheets?spares=1&students=false", STAFF),
    api("GET /sets/{set}/print/sheets?spares=1", STAFF),
    *both("GET /sets/{set}/print/keys?spares=1", STAFF),
    Row("GET /sets/{set}/print/solutions?spares=1&students=false", STAFF),
    api("GET /sets/{set}/print/solutions?spares=1", STAFF),
    Row("POST /sets/{set}/print/withdraw", INSTRUCTOR),
    api("DELETE /sets/{set}/print", INSTRUCTOR),
    *form("/sets/{set}/pools", STAFF, {"count": 1, "seed": 1, "omit": "true", "download": "1"}),
    *each(form, "/sets/{set}/pools/*", "canvas canvas-versions", STAFF, {"count": 1, "omit": "true", "download": "1"}),
    *each(api, "GET /sets/{set}/pools/*?count=1", POOLS, STAFF),
    *each(api, "GET /sets/{set}/pools/*/file?count=1&omit=true", POOLS, STAFF),
]

WEBHOOKS = [
    Row("POST /webhooks/grade", NOBODY, {"problem": NUMBER | {"seed": 1}, **ANSWERS}, **SIGNED),
    Row("POST /webhooks/courses/{course}/paper", NOBODY, LMS_STUDENT, **SIGNED),
    Row("POST /webhooks/courses/{course}/grade", NOBODY, LMS_STUDENT | ANSWERS | {"problem": "{question}"}, **SIGNED),
    *both("GET /courses/{course}/webhooks", INSTRUCTOR),
    *both("POST /courses/{course}/webhooks/secret", INSTRUCTOR),
    api("DELETE /courses/{course}/webhooks/secret", INSTRUCTOR),
    Row("POST /courses/{course}/webhooks", INSTRUCTOR, {"url": "{lms}"}),
    api("POST /courses/{course}/webhooks/receivers", INSTRUCTOR, {"url": "{lms}"}),
    *each(both, "POST /courses/{course}/webhooks/receivers/{receiver}/*", "test retry", INSTRUCTOR),
    *each(Row, "POST /courses/{course}/webhooks/receivers/{receiver}/*", "rotate remove", INSTRUCTOR),
    api("POST /courses/{course}/webhooks/receivers/{receiver}/secret", INSTRUCTOR),
    api("DELETE /courses/{course}/webhooks/receivers/{receiver}", INSTRUCTOR),
]

LTI = [
    Row("GET /lti/keys", ANYONE),
    *form(f"/lti/login?{LOGIN}&probe=1", ANYONE),
    Row("POST /lti/launch", NOBODY, {"state": "guess", "id_token": "guess"}, key=launch, refusals=(401,)),
    Row("POST /lti/continue", NOBODY, {"ticket": "guess", "step": "cancel"}, key=ticket, refusals=(401,)),
    Row(f"GET /lti/register/{{registration}}?{REGISTER}", ANYONE, first=forget_platform),
    *form("/platforms", ADMINISTRATOR, INVITATION),
    api("GET /lti/platforms", ADMINISTRATOR),
    api("GET /lti/tool", ADMINISTRATOR),
    api("POST /lti/registration-links", ADMINISTRATOR, INVITATION),
    *form("/platforms/new", ADMINISTRATOR, PLATFORM),
    api("POST /lti/platforms", ADMINISTRATOR, PLATFORM),
    *form("/platforms/{unused_platform}", ADMINISTRATOR, PLATFORM),
    api("PUT /lti/platforms/{unused_platform}", ADMINISTRATOR, PLATFORM),
    Row("POST /platforms/{unused_platform}/remove", ADMINISTRATOR),
    api("DELETE /lti/platforms/{unused_platform}", ADMINISTRATOR),
    Row("POST /platforms/rotate-key", ADMINISTRATOR),
    api("POST /lti/tool/rotate-key", ADMINISTRATOR),
    *form("/courses/{course}/lms", INSTRUCTOR),
    api("GET /courses/{course}/lms", INSTRUCTOR),
    api("POST /courses/{course}/lms/code", INSTRUCTOR),
    *both("POST /courses/{course}/lms/sync", INSTRUCTOR),
    *both("POST /courses/{course}/lms/retry", INSTRUCTOR),
    *both("GET /courses/{course}/lms/doubles", INSTRUCTOR),
    Row("POST /courses/{course}/lms/doubles", INSTRUCTOR, {"pairs": "{joined} {learner}"}),
    api("POST /courses/{course}/lms/doubles", INSTRUCTOR, {"pairs": [{"other": "{joined}", "from_lms": "{learner}"}]}),
    Row("POST /courses/{course}/lms/disconnect", INSTRUCTOR),
    api("DELETE /courses/{course}/lms", INSTRUCTOR),
    *both("POST /sets/{exam}/lms/column", INSTRUCTOR),
    *both("POST /sets/{set}/lms/send", INSTRUCTOR),
]

ROWS = [
    *(*SITE, *ACCOUNTS, *COURSES, *PEOPLE, *SETS, *QUESTIONS, *ALLOWANCES),
    *(*ANSWERING, *MARKING, *RESULTS, *PAPER, *WEBHOOKS, *LTI),
]


def first_allowed(row):
    """The one who sees most."""
    order = ("instructor", "assistant", "student", "administrator", "classmate")
    return next((who for who in order if who in row.allowed), None)


def callers_of(row):
    """Whoever sees most, and a student if one is let in. A call that takes a key in place of an account has None."""
    return [None] if row.key else sorted({first_allowed(row), "student"} & row.allowed)
