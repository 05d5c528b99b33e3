import io
import zipfile
from xml.sax.saxutils import escape

import pytest

from cycleswap_gui.engine.importing import ReadOptions, build_table, read

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"


@pytest.fixture(scope="session")
def opened():
    """Text or bytes as a typed table."""

    def opened(content, name="table.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        return build_table(read(content, name, ReadOptions(**options)).source)

    return opened


@pytest.fixture(scope="session")
def zipped():
    return _zipped


@pytest.fixture(scope="session")
def xlsx():
    return _xlsx


def _zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def _cell(place, value):
    """A tuple holds a date's count of days."""
    if isinstance(value, tuple):
        return f'<c r="{place}" s="1"><v>{value[0]}</v></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if not isinstance(value, str):
        return f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'


def _xlsx(sheets, extra="", merged=(), shared=""):
    """A workbook from each sheet's name and rows. `extra` is XML for the end of each sheet's rows.

    `merged` holds ranges such as "A2:A4". `shared` is the text of cells with `t="s"`.
    """
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged)
    end = f"{extra}</sheetData>" + (f"<mergeCells>{merges}</mergeCells>" if merged else "")
    main = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
    members = {"xl/sharedStrings.xml": f"<sst {main}><si><t>{shared}</t></si></sst>"}
    listed = related = ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        listed += f'<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>'
        path = f"worksheets/sheet{number}.xml"
        related += f'<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="{path}"/>'
        data = ""
        for line, row in enumerate(rows, 1):
            cells = [
                _cell(f"{chr(65 + at)}{line}", value) for at, value in enumerate(row) if value is not None
            ]
            data += f'<row r="{line}">{"".join(cells)}</row>'
        members[f"xl/{path}"] = f"<worksheet {main}><sheetData>{data}{end}</worksheet>"
    relations = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{{}}</Relationships>'
    members["_rels/.rels"] = relations.format(
        f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    )
    members["xl/_rels/workbook.xml.rels"] = relations.format(related)
    members["xl/workbook.xml"] = (
        f'<workbook {main} xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>'
    )
    members["xl/styles.xml"] = (
        f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
    )
    return _zipped(members)
