"""The dashboard's navigation. Open it with `starlint serve` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from starlint.core.audit.dashboard import served_audit
from starlint.pages import page_file
from starlint.pages.shared.access import AuthMiddleware, require_allow_list, require_sign_in
from starlint.pages.shared.address import follow_address
from starlint.pages.shared.auditor import choose_auditor
from starlint.pages.shared.browser import prepare_browser
from starlint.pages.shared.failures import explain_escaped, explaining_failures
from starlint.pages.shared.presses import presses_route
from starlint.pages.shared.tour import show_tour

SECTIONS = {
    "The audit": {
        "upload": ":material/upload_file:",
        "summary": ":material/summarize:",
        "timeline": ":material/timeline:",
        "themes": ":material/forum:",
        "groups": ":material/bar_chart:",
        "compare": ":material/compare_arrows:",
        "replies": ":material/reply:",
        "triage": ":material/fact_check:",
        "estimate": ":material/percent:",
        "map": ":material/scatter_plot:",
        "report": ":material/ios_share:",
    },
    "Model checks": {
        "attacks": ":material/bolt:",
        "detectors": ":material/radar:",
        "model": ":material/monitoring:",
    },
}


def main() -> None:
    st.set_page_config(page_title="starlint", page_icon="⭐", layout="wide")
    first = "summary" if served_audit() else "upload"
    sections = {
        section: [_page(name, icon, default=name == first) for name, icon in pages.items()]
        for section, pages in SECTIONS.items()
    }
    # Streamlit serves the default page at "/" alone, so a hidden twin answers to its name.
    sections["The audit"].append(
        st.Page(page_file(first), visibility="hidden", title=first.title(), url_path=first)
    )
    page = st.navigation(sections, expanded=True)
    name = page.title.lower()
    with explaining_failures():
        require_sign_in()
        follow_address(name)
        prepare_browser()
        choose_auditor(offer_blind=name == "triage")
        show_tour(name)
        page.run()


def _page(name: str, icon: str, default: bool) -> st.Page:
    path = "first" if default else name
    return st.Page(page_file(name), title=name.title(), icon=icon, url_path=path, default=default)


app = st.App(
    main,
    on_script_error=explain_escaped,
    lifespan=require_allow_list,
    routes=[presses_route()],
    middleware=[Middleware(AuthMiddleware)],
)
