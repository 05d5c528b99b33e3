from cycleswap_gui.progress import silent
from cycleswap_gui.studies.marking import class_list


def test_a_workbook_becomes_csv_and_its_text_stays_text(xlsx, tmp_path):
    header = ("First name", "Last name", "ID number", "Assignment: W (Real)")
    rows = [header, ["=Ana", "Li", 2600, "-"], ["Wei", "Li", 2601, 7.5]]
    (tmp_path / "list.xlsx").write_bytes(xlsx({"Grades": rows}))
    listed = class_list.read(tmp_path / "list.xlsx", silent)
    assert listed.rows == (header, ("'=Ana", "Li", "2600", "-"), ("Wei", "Li", "2601", "7.5"))
    assert [each.name for each in class_list.Roll(listed, []).with_id("002601")] == ["Wei Li"]
