"""reflect report, as a browser shows it."""

import pytest
from browser import Browser
from command_support import BAD_LESSON, GOOD_LESSON, MISMATCH, fill_with_many, incident, learn

LESSONS = "#lessons .text"
HOSTILE = [
    "<script>window.ran = 1</script> opens and closes",
    "</script><script>window.ran = 2</script>",
    "<!--<script> leaves a comment open",
    "<img src=missing.png onerror='window.ran = 3'> & &amp; {{nonce}} {{lessons}} \u2028 \\",
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def view(browser, project, **options):
    page = project.folder / "report.html"
    project.run("report", "--output", page)
    browser.open(page, **options)
    assert browser.seen("Runtime.exceptionThrown") == []
    assert browser.seen("Log.entryAdded") == []
    requests = browser.seen("Network.requestWillBeSent")
    assert [request["request"]["url"] for request in requests] == [page.as_uri()]


def test_the_charts_show_what_happened(browser, filled):
    view(browser, filled)
    assert browser.texts("h1") == ["shop"]
    assert browser.texts(".figure") == ["2", "4", "7", "2.7"]
    assert browser.texts("#timeline-note")[0].startswith("8 errors, by week")
    browser.click("#ranges button")
    assert browser.texts("#timeline-note")[0].startswith("7 errors, by day")
    assert len(browser.texts(".period i")) == 7
    assert browser.texts("#patterns .label")[0] == "ts-cannot-find-name▲ increasing3"
    assert browser.texts("#effects .label") == [f"{GOOD_LESSON}2 → 1", f"{BAD_LESSON}1 → 1"]
    assert browser.texts("#files .label") == ["src/cart.ts5", "src/api.ts3"]
    assert browser.texts("#unlearned .label") == ["Cannot find name 'fetchUser'.3"]


def test_stats_and_the_page_say_whether_it_helps(browser, project):
    missing = "sh: 1: turbo: not found\n"
    steps = [("bun run lint", missing, 127), ("bun install", "", 0), ("bun run lint", "", 0)]
    with project.connect() as db:
        for conversation in ("first", "second", "third"):
            for step in steps:
                db.execute(
                    "INSERT INTO runs (command, output, exit_code, conversation) VALUES (?,?,?,?)",
                    (*step, conversation),
                )
    shown = project.run("stats").stdout
    assert "3 in 3 conversations; 2 came again, 2 of them answered" in shown
    assert "answered    2.0 commands until recovery" in shown
    assert "unanswered" not in shown
    view(browser, project)
    assert browser.texts("#recovery b") == ["2", "2", "2"]
    (remedy,) = browser.texts("#remedies .label")
    assert remedy.startswith("bun install") and remedy.endswith("3")


def test_a_lesson_whose_path_is_gone_is_listed(browser, project):
    (project.folder / "services/sched").mkdir(parents=True)
    project.add("Run the tests from services/sched")
    (project.folder / "services/sched").rename(project.folder / "services/cron")
    view(browser, project)
    assert browser.texts("#stale p") == ["services/sched is gone"]


def test_the_table_is_searched_and_sorted(browser, filled):
    filled.add("Épinglez la version de Node")
    view(browser, filled)
    assert browser.texts(LESSONS)[1:] == [BAD_LESSON, GOOD_LESSON]
    browser.click("[data-order=confidence] button")
    assert browser.texts(LESSONS)[::2] == [GOOD_LESSON, BAD_LESSON]
    browser.type_into("#search", "CART forms")
    assert browser.texts(LESSONS) == [GOOD_LESSON]
    assert browser.texts("#found") == ["1 of 3 lessons"]
    browser.type_into("#search", "epinglez")
    assert browser.texts(LESSONS) == ["Épinglez la version de Node"]
    browser.type_into("#search", "(.*")
    assert browser.texts(LESSONS) == []


def test_markup_in_the_store_stays_text(browser, project):
    with project.connect() as db:
        error = MISMATCH.replace("string", HOSTILE[1]).replace("cart", "<b>")
        for days_ago in (3, 2):
            incident(db, error, days_ago, failing_runs=1)
        learn(db, "</script>", HOSTILE[0], error, 1, tags='["<i>"]')
    for text in HOSTILE[1:]:
        project.add(text, "--task", text, "--critique", text)
    view(browser, project)
    assert sorted(browser.texts(LESSONS)) == sorted(HOSTILE)
    assert browser.texts("#effects .name") == [HOSTILE[0]]
    assert browser.evaluate("[typeof ran, document.images.length]") == ["undefined", 0]


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, project):
    view(browser, project)
    browser.evaluate("document.body.append(element('script', '', 'window.ran = 1'))")
    assert browser.evaluate("typeof ran") == "undefined"


def test_an_empty_store_explains_each_part(browser, project):
    view(browser, project)
    assert len(browser.texts(".empty")) == len(browser.texts("section")) == 9
    assert not project.store.parent.exists()


def test_light_and_dark(browser, project):
    def brightness():
        return browser.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)")

    view(browser, project, scheme="light")
    assert brightness() > 200
    view(browser, project, scheme="dark")
    assert brightness() < 50
    browser.click("#theme")
    assert brightness() > 200


def test_nothing_sticks_out_of_a_narrow_screen(browser, filled):
    filled.add("x" * 2000, "--tags", "y" * 60, "--task", "z" * 500)
    view(browser, filled, width=320)
    browser.click("#lessons summary")
    assert browser.evaluate("root.scrollWidth - root.clientWidth") == 0


def test_many_lessons_come_a_page_at_a_time(browser, project):
    with project.connect() as db:
        fill_with_many(db, 5000)
    view(browser, project)
    browser.click("#more")
    assert len(browser.texts(LESSONS)) == 50
    browser.type_into("#search", "n7x")
    assert browser.texts(LESSONS) == ["Lesson n7x"]


def test_where_the_page_goes(filled):
    written = filled.json("report")
    page = filled.folder / "reflect-report.html"
    assert written == {"path": page.name, "lessons": 2, "bytes": page.stat().st_size}
    assert filled.run("report", "--output", "-").stdout.startswith("<!doctype html>")
    assert "cannot write no/page" in filled.run("report", "--output", "no/page", status=1).stderr


def test_neither_the_store_nor_the_target_of_a_shipped_link_is_overwritten(filled):
    assert "store itself" in filled.run("report", "--output", filled.store, status=2).stderr
    assert filled.json("stats")["total_reflections"] == 2
    (filled.folder / "reflect-report.html").symlink_to("elsewhere")
    assert "not a plain file" in filled.run("report", status=2).stderr
    assert not (filled.folder / "elsewhere").exists()
