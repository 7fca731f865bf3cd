"""A dashboard that others can reach, with a real OIDC provider on this machine."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks import server
from starlint.core.home import audits_folder
from starlint.core.store.folder import list_audits
from starlint.core.verdicts.log import current_verdicts

pytestmark = pytest.mark.slow

# A name besides localhost is what makes it shared. It still listens on loopback alone.
SHARED = ["--server.allowedHosts", "127.0.0.1", "--server.allowedHosts", "reviews.example"]
SECRETS = """
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "only-for-this-test-0123456789abcdef"
client_id = "starlint"
client_secret = "secret"
server_metadata_url = "http://127.0.0.1:{provider}/.well-known/openid-configuration"

[starlint]
allowed = ["Listed@example.com", "colleague@example.com"]
admins = ["admin@example.com"]
"""
# What the provider says of each account.
CLAIMS = {
    "silent": {"email": "listed@example.com"},
    "unverified": {"email": "listed@example.com", "email_verified": False},
    "unverified-as-text": {"email": "listed@example.com", "email_verified": "False"},
    "nameless": {"email_verified": True},
} | {
    email: {"email": email, "email_verified": "true" if "colleague" in email else True}
    for email in (f"{name}@example.com" for name in ("listed", "colleague", "admin", "other"))
}


@pytest.fixture(scope="module")
def provider():
    port = server.free_port()
    command = [sys.executable, "-m", "oidc_provider_mock", "--port", str(port)]
    command += [f"--user-claims={json.dumps({'sub': sub} | said)}" for sub, said in CLAIMS.items()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            server.wait_for_port(port, process)
            yield port
        finally:
            process.terminate()


@contextmanager
def shared_dashboard(folder, provider, more_secrets=""):
    port = server.free_port()
    (folder / ".streamlit").mkdir()
    secrets = SECRETS.format(port=port, provider=provider) + more_secrets
    (folder / ".streamlit" / "secrets.toml").write_text(secrets)
    with server.dashboard([*server.STREAMLIT, *SHARED, "--server.port"], folder, port) as at:
        yield at


@pytest.fixture(scope="module")
def address(provider, tmp_path_factory):
    with shared_dashboard(tmp_path_factory.mktemp("shared"), provider) as at:
        yield at


@pytest.fixture
def visit(new_tab, address):
    def sign_in(email=None, at=address):
        tab = new_tab(at)
        # The provider's own page asks the web for a style sheet.
        tab.context.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        if email:
            tab.goto("/")
            tab.get_by_role("button", name="Sign in").click()
            tab.locator("input[name=sub]").first.fill(email)
            tab.get_by_role("button", name="Authorize").click()
            expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
        return tab

    return sign_in


@pytest.fixture
def secret(make_audit):
    return make_audit([(5, "A private complaint", -1), (1, "Poor", -1), (5, "Good", 1)])


@pytest.mark.parametrize(
    ("email", "told", "pages"),
    [
        (None, "Sign in", ["", "summary", "triage", "map"]),
        ("other@example.com", "not on this", ["triage", "report"]),
        ("silent", "did not say that your address is verified", ["triage"]),
        ("unverified-as-text", "address is not verified", ["triage"]),
        ("nameless", "no email address", ["triage"]),
    ],
)
def test_the_pages_are_closed_to_strangers(visit, secret, email, told, pages):
    tab = visit(email)
    for page in pages:
        tab.goto(f"/{page}?audit={secret.path.name}")
        expect(tab.get_by_text(told)).to_be_visible()
        expect(tab.get_by_text("private complaint")).to_have_count(0)


def test_a_listed_person_signs_verdicts_and_alone_gets_downloads(visit, secret):
    tab = visit("listed@example.com")
    tab.goto(f"/triage?audit={secret.path.name}&who=Somebody")
    tab.get_by_role("button", name="Rating is right").click()
    expect(tab.get_by_text("Recorded")).to_be_visible()
    assert current_verdicts(secret)["who"].tolist() == ["listed@example.com"]

    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the queue").click()
    assert "private complaint" in download.value.path().read_text(encoding="utf-8")
    for stranger in (visit(), visit("other@example.com")):
        assert stranger.request.get(download.value.url).status == 403

    assert tab.request.get("/_stcore/metrics").status == 200
    cookies = tab.context.cookies()
    tab.get_by_role("button", name="Sign out").click()
    tab.wait_for_url(lambda url: "triage" not in url)
    tab.context.add_cookies(cookies)
    assert tab.request.get("/_stcore/metrics").status == 403


def test_a_provider_that_never_says_verified_can_be_vouched_for(visit, provider, tmp_path):
    with shared_dashboard(tmp_path, provider, "provider_verifies_emails = true") as at:
        expect(visit("silent", at).get_by_text("Drop a review export")).to_be_visible()
        expect(visit("unverified", at).get_by_text("address is not verified")).to_be_visible()


def test_only_its_owner_or_an_admin_deletes_or_renames_an_audit(visit, make_audit, secret, settle):
    damaged = make_audit([(5, "Good", 1), (1, "Poor", -1)])
    (damaged.path / "audit.json").write_text("{")
    owner = visit("listed@example.com")
    content = b"rating,text\n5,Works well.\n1,Useless.\n"
    file = {"name": "own.csv", "mimeType": "text/csv", "buffer": content}
    owner.locator("input[type=file]").set_input_files(file)
    owner.get_by_role("button", name="Start audit").click()
    owner.get_by_role("button", name="Cancel").click()
    expect(owner.get_by_text("was cancelled")).to_be_visible()
    (owned,) = (audit for audit in list_audits(audits_folder()) if audit.name == "own.csv")
    audits = {"owned": owned, "ownerless": secret, "damaged": damaged}

    def button(tab, action, audit):
        return tab.locator(f".st-key-{action}-{audit.path.name} button")

    def offered(tab, action):
        tab.goto("/")
        expect(tab.get_by_text("started by listed@example.com")).to_be_visible()
        expect(tab.get_by_text(f"{damaged.path.name} does not open")).to_be_visible()
        # The browser fetches the code for buttons on first use, so they can come after the texts.
        expect(button(tab, "open", owned)).to_be_visible()
        settle(tab)
        return [name for name, audit in audits.items() if button(tab, action, audit).count()]

    try:
        colleague, admin = visit("colleague@example.com"), visit("admin@example.com")
        assert offered(colleague, "delete") == offered(colleague, "rename") == []
        assert offered(colleague, "open") == ["owned", "ownerless"]
        assert offered(admin, "delete") == list(audits)
        assert offered(owner, "delete") == ["owned"]
        for tab, audit in ((owner, owned), (admin, secret)):
            button(tab, "delete", audit).click()
            tab.get_by_role("button", name="Delete for good").click()
            expect(button(tab, "delete", audit)).to_have_count(0)
            assert not audit.path.exists()
    finally:
        shutil.rmtree(owned.path, ignore_errors=True)


def test_without_a_list_a_shared_server_does_not_start(tmp_path):
    command = [*server.STREAMLIT, *SHARED, "--server.headless=true", "--server.port"]
    done = subprocess.run(
        [*command, str(server.free_port())],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "[starlint] allowed" in done.stdout + done.stderr
