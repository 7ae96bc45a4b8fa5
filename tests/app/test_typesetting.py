import pytest


@pytest.mark.parametrize(
    ("line", "left_to_right"),
    [
        ("Café [b]", ["Café [b]"]),
        ("see שער יפו now", ["see ", "יפו", " ", "שער", " now"]),
        ("שער 1538 יפו", ["יפו", " ", "1538", " ", "שער"]),
    ],
)
def test_a_line_is_drawn_in_reading_order(line, left_to_right):
    import tests.app.driver  # noqa: F401 (configures Kivy)
    from sightmark_client.app.ui.typesetting import reads_right_to_left, runs_of

    runs = runs_of(line, right_to_left=reads_right_to_left(line))
    assert [run.text for run in runs] == left_to_right
    assert all((run.font is not None) == ("א" <= run.text[0] <= "ת") for run in runs)
