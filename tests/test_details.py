from sheets import AGES, SEXES, plain_rows, read, variable


def test_details_on_a_subjects_own_row_reach_the_recordings(tmp_path):
    header, *body = plain_rows(ward=["east"] * 24)
    rows = [["", *row[1:]] for row in body[::2]] + [[*row[:3], "", "", ""] for row in body]
    selection = read(tmp_path, [header, *rows])
    assert variable(selection, "age").values.tolist() == AGES
    assert variable(selection, "sex").values.tolist() == SEXES
    assert variable(selection, "ward").levels() == ["east"]


def test_only_age_and_sex_are_taken_from_another_recording(tmp_path):
    def once(values):
        return ["" if n % 2 else value for n, value in enumerate(values)]

    rows = plain_rows(age=once(AGES), sex=once(SEXES), cough_type=once(["dry"] * 24))
    selection = read(tmp_path, rows)
    assert variable(selection, "age").values.tolist() == AGES
    assert variable(selection, "sex").values.tolist() == SEXES
    assert variable(selection, "cough_type").known.sum() == 12
