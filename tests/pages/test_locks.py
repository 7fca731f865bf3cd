"""On a shared dashboard, only an audit's owner or an admin changes what others rely on."""

from collections import UserDict

import pytest
import streamlit as st

from starlint.core.store.status import Status
from starlint.core.verdicts.carry import follow, undo_carry

LINES = [(5, "The lid broke", -1), (1, "Poor", -1), (5, "Good", 1)]
MAY_MANAGE = {"owner@example.com": True, "admin@example.com": True, "other@example.com": False}


class Secrets(UserDict):
    def load_if_toml_exists(self):
        return True


@pytest.fixture
def owned(make_audit):
    return make_audit(LINES).update(owner="owner@example.com")


@pytest.fixture
def enabled(draw, owned, monkeypatch):
    """For each person, whether they can use a control on a page of the owned audit."""
    access = {"allowed": list(MAY_MANAGE), "admins": ["admin@example.com"]}
    monkeypatch.setattr(st, "secrets", Secrets(auth={}, starlint=access))
    option, shared = st.get_option, {"server.allowedHosts": ["reviews.example"]}
    monkeypatch.setattr(st, "get_option", lambda name: shared.get(name) or option(name))

    def for_each_person(page, label):
        found = {}
        for email in MAY_MANAGE:
            user = {"is_logged_in": True, "email": email, "email_verified": True}
            monkeypatch.setattr(st, "user", user)
            drawn = draw(page, owned)
            controls = [each.proto for each in drawn.button]
            controls += [each.proto.popover for each in drawn.get("popover")]
            (control,) = (each for each in controls if each.label == label)
            found[email] = not control.disabled
        return found

    return for_each_person


def test_undoing_a_carry_and_making_it_again(enabled, owned, make_audit):
    follow(owned, make_audit(LINES))
    assert enabled("triage", "Undo the carry") == MAY_MANAGE
    undo_carry(owned)
    assert enabled("triage", "Carry them over again") == MAY_MANAGE


def test_editing_a_theme(enabled, owned, store_themes):
    store_themes(owned, {"Lid": [0]})
    assert enabled("themes", "Edit") == MAY_MANAGE


def test_cancelling_a_job(enabled, owned):
    with owned.tasks.claim():
        owned.tasks.begin(Status("starting", "map", {}, "Starting"))
        assert enabled("estimate", "Cancel") == MAY_MANAGE


def test_running_the_audit_again(enabled, owned):
    assert enabled("model", "Run the standard audit") == MAY_MANAGE
    owned.tasks.write(Status("failed", message="No such model."))
    assert enabled("estimate", "Run with these models") == MAY_MANAGE
