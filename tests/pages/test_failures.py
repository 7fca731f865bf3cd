from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from starlint.core.errors import StarlintError
    from starlint.pages.shared.failures import explaining_failures

    with explaining_failures():
        if st.button("Start"):
            raise StarlintError("Busy")
        if st.checkbox("Damaged"):
            raise StarlintError("Damaged")
        st.text("The rest of the page")


def test_a_failed_press_leaves_its_page_whole_and_a_failing_page_says_why():
    drawn = AppTest.from_function(page, default_timeout=60).run()
    drawn.button[0].click().run()
    assert [toast.value for toast in drawn.toast] == ["Busy"]
    assert drawn.text and not drawn.error and not drawn.exception
    drawn.checkbox[0].check().run()
    assert [error.value for error in drawn.error] == ["Damaged"]
    assert not drawn.text and not drawn.toast and not drawn.exception
