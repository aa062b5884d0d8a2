def test_a_new_zone_moves_no_time_past_what_a_set_may_hold(school):
    """The last minute of 2099 is how people write "never". Past it, the set's rules could not be read again."""
    set_id = school.problem_set(closes_at="2099-12-31T23:59Z")
    course, new_york = f"/courses/{school.course_id}", {"title": "Networks", "time_zone": "America/New_York"}
    reply = school.instructor.request("PUT", course, new_york | {"keep_times": "clock"})
    school.instructor.pages.get(f"/sets/{set_id}/rules")
    school.instructor.api("PATCH", f"/sets/{set_id}", {"attempts": 2})
    assert (reply.status_code, reply.json["field"]) == (409, "keep_times")
    assert "2099-12-31 23:59" in reply.json["error"]
    assert school.instructor.api("PUT", course, new_york)["time_zone"] == "America/New_York"
