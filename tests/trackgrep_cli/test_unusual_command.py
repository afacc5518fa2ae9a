import json

from tests.retrieval.unusual.scene import add_hall


def test_the_table_gives_the_reasons_and_json_the_same_tracks(cli, sqlite_archive):
    add_hall(sqlite_archive)

    lines = cli("unusual", "--aspect", "fast", "--limit", 2).out.splitlines()
    answer = json.loads(cli("unusual", "--aspect", "fast", "--limit", 2, "--json").out)

    assert lines[0] == "Of 206 moving tracks, 1 stands out."
    assert lines[2].endswith("3.1 times as fast as usual here")
    assert lines[4] == "The most unusual of the others:"
    assert [int(lines[n].split()[0]) for n in (2, 6)] == [m["track"] for m in answer["matches"]]


def test_a_filter_that_leaves_nothing(cli, sqlite_archive):
    add_hall(sqlite_archive)

    assert cli("unusual", "--min-speed", 9).out == "Of 0 moving tracks, none stands out.\n"
