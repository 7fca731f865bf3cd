import pytest

from starlint.core.errors import StarlintError
from starlint.core.robustness.logs import read_log, recheck

LOG = """original_text,perturbed_text,ground_truth_output,result_type
a [[good]] film,a [[okay]] film,1.0,Successful
a [[great]] film,a [[fine]] film,1.0,Successful
a [[slow]] gem,a [[lazy]] gem,1.0,Successful
a bad film,a bad film,0.0,Failed
"""


@pytest.mark.parametrize("log", [LOG, LOG.replace(",", ";"), LOG.replace("\n", "\r\n").upper()])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_log_counts_only_what_fools_this_model(counter, log, encoding):
    found = recheck(counter, read_log(log.encode(encoding), "run"))
    assert found["attacked_text"].str.lower().tolist() == ["a okay film", "a fine film"]
    assert found["succeeded"].tolist() == [True, False]
    assert set(found["attack"]) == {"run (imported)"}


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("", "could not be read"),
        ("text,rating\nfine,5\n", "no column original_text"),
        (LOG.replace("1.0", "3"), "Row 1"),
        (LOG.replace("Successful", "Skipped"), "no successful"),
    ],
)
def test_a_bad_log_is_explained(log, cause):
    with pytest.raises(StarlintError, match=cause):
        read_log(log.encode(), "run")
