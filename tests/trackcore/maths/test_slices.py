import pytest

from trackcore.maths.slices import on_threads


def test_nested_calls_do_each_item_once_and_keep_the_order():
    done = []

    def cell(pair):
        done.append(pair)
        return pair

    table = on_threads(lambda row: on_threads(cell, [(row, n) for n in range(30)]), range(30))

    assert table == [[(row, n) for n in range(30)] for row in range(30)]
    assert len(done) == 900


@pytest.mark.parametrize("failing", [0, 5, 9])
def test_an_error_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        on_threads(lambda n: 1 / (n - failing), range(10))
