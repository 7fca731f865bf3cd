"""Nothing of the user's is replaced, or loses its formulas, without a word."""

import io
import zipfile

import openpyxl
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.export.sheet_edits import rezipped
from starlint.core.store.folder import AuditFolder

CSV = b"text,rating\nA lovely lamp,5\nFar too dim,1\n"


def run(audit, command, out, *flags):
    return main([command, str(audit.folder), "--out", str(out), *flags])


@pytest.mark.parametrize(
    ("command", "existing"), [("report", "t.csv"), ("clean", "t.csv"), ("clean", "t-changes.csv")]
)
def test_a_file_of_the_users_is_replaced_only_by_force(
    audit_of, tmp_path, capsys, command, existing
):
    audit, path = audit_of("a.csv", CSV), tmp_path / existing
    path.write_text("last month")
    assert run(audit, command, tmp_path / "t.csv") == 2
    assert "--force" in capsys.readouterr().err
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "last month"
    assert run(audit, command, tmp_path / "t.csv", "--force") == 0
    assert path.read_bytes() != b"last month"


def test_an_earlier_output_is_replaced_unless_it_was_edited_or_is_of_another_kind(
    audit_of, tmp_path
):
    audit, later = audit_of("a.csv", CSV), audit_of("b.csv", CSV + b"Bright,4\n")
    out = audit.report(tmp_path / "out.csv")
    assert b"Bright" in later.report(out).read_bytes()
    assert run(audit, "clean", out) == run(audit, "report", out, "--cleaned") == 2
    out.write_bytes(out.read_bytes() + b"my own note")
    with pytest.raises(starlint.StarlintError, match="force=True"):
        audit.report(out)
    assert b"my own note" not in audit.report(out, force=True).read_bytes()


def test_no_force_replaces_the_export_or_a_file_of_any_audit(audit_of, tmp_path, capsys):
    audit, other = audit_of("a.csv", CSV), audit_of("b.csv", CSV + b"Bright,4\n")
    (tmp_path / "a.csv").write_bytes(CSV)
    (tmp_path / "link.parquet").symlink_to(other.folder / "reviews.parquet")
    theirs = [*other.folder.rglob("*.parquet"), other.folder / "queue.csv"]
    assert len(theirs) > 3
    for path in [*tmp_path.iterdir(), *theirs]:
        assert run(audit, "report", path, "--force") == 2
        assert "Choose another name" in capsys.readouterr().err
    assert run(audit, "report", other.folder / "reviews-scored.parquet") == 0
    (other.folder / "reviews-scored.parquet").unlink()


def with_formulas():
    """A workbook whose first rating is a formula, with the value that Excel would have saved."""
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["text", "rating"], ["Awful junk", 5], ["Lovely", 1], ["Far too dim", 2]):
        book.active.append(row)
    book.save(out)
    path = "xl/worksheets/sheet1.xml"
    xml = zipfile.ZipFile(out).read(path)
    return rezipped(out.getvalue(), {path: xml.replace(b"<v>5</v>", b"<f>2+3</f><v>5</v>")})


@pytest.mark.parametrize("command", ["report", "clean"])
def test_a_table_without_the_workbooks_formulas_says_so(audit_of, tmp_path, capsys, command):
    assert run(audit_of("a.xlsx", with_formulas()), command, tmp_path / "t.xlsx") == 0
    assert "Formulas in a.xlsx are not carried over" in capsys.readouterr().err


def test_the_page_says_why_a_workbook_has_no_exact_copy(audit_of, draw):
    def drawn():
        page = draw("report", AuditFolder(audit.folder))
        off = {button.label: button.disabled for button in page.get("download_button")}
        return off["Exact copy, for importing"], " ".join(info.value for info in page.info)

    audit = audit_of("a.xlsx", with_formulas())
    audit.judge(2, "mismatch", rating=4)
    disabled, said = drawn()
    assert not disabled and "formulas" not in said
    audit.judge(1, "mismatch", rating=1)
    disabled, said = drawn()
    assert disabled and "ratings are formulas" in said and "without formatting or formulas" in said
