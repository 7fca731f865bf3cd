// How every page treats Back and clicks. Streamlit may run this more than once.
if (!window.starlintPrepared) {
  window.starlintPrepared = true;

  // Streamlit adds a step to the history for each change of the query. Only a new page is a step,
  // and address.py writes its query.
  history.pushState = (state, title, url) => {
    if (new URL(url, location.href).pathname === location.pathname) return;
    History.prototype.pushState.call(history, state, title, url);
  };

  const onClick = (event) => {
    const button = event.target.closest?.(":is(.stButton, .stFormSubmitButton, .stDownloadButton) button");
    // A double click is one press. Its second half could hit what took the first one's place.
    if (button && event.detail > 1) return event.stopImmediatePropagation();
    // A message about the press appears beside it.
    const pressed = button ?? event.target.closest?.("button, label, input");
    if (!pressed || pressed.closest("[data-testid=stToast]")) return;
    const { left, bottom } = pressed.getBoundingClientRect();
    document.documentElement.style.setProperty("--pressed-left", `${left}px`);
    document.documentElement.style.setProperty("--pressed-bottom", `${bottom}px`);
  };
  addEventListener("click", onClick, true);
}
