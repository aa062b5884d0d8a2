from tests.service.programs.test_programs import Coder


def test_the_client_gives_a_late_score_the_figure_that_pages_give(school):
    clock = school.site.clock
    coder = Coder(school, due_at=clock.after(minutes=5), closes_at=clock.after(days=1), late_penalty_percent=37.5)
    clock.advance(hours=1)
    assert "It earned 62.5%." in coder.send("submit")["text"]
