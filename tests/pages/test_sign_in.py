"""A dashboard that others can reach, with a real OIDC provider on this machine."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks import server
from starlint.core.judging.verdicts import current_verdicts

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
allowed = ["Listed@example.com"]
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    provider, port = server.free_port(), server.free_port()
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "secrets.toml").write_text(
        SECRETS.format(port=port, provider=provider)
    )
    command = [sys.executable, "-m", "oidc_provider_mock", "--port", str(provider)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            server.wait_for_port(provider, process)
            with server.dashboard(
                [*server.STREAMLIT, *SHARED, "--server.port"], folder, port
            ) as at:
                yield at
        finally:
            process.terminate()


@pytest.fixture
def visit(browser, address):
    contexts = []

    def sign_in(email=None):
        contexts.append(browser.new_context(base_url=address))
        # The provider's own page asks the web for a style sheet.
        contexts[-1].route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        tab = contexts[-1].new_page()
        if email:
            tab.goto("/")
            tab.get_by_role("button", name="Sign in").click()
            tab.locator("input[name=sub]").first.fill(email)
            tab.get_by_role("button", name="Authorize").click()
            expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
        return tab

    yield sign_in
    for context in contexts:
        context.close()


@pytest.fixture
def secret(make_audit):
    return make_audit([(5, "A private complaint", -1), (1, "Poor", -1), (5, "Good", 1)])


@pytest.mark.parametrize(
    ("email", "told", "pages"),
    [
        (None, "Sign in", ["", "summary", "triage", "map"]),
        ("other@example.com", "not on this", ["triage", "report"]),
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
