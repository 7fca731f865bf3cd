// Sends key presses to the server in the order typed, until it has stored each one.
//
// A request carries every press that is not yet acknowledged, and the server stores a receipt only
// once. So a request may be lost or repeated. The outbox outlives the page that it was opened on,
// and sessionStorage keeps it through a reload.

const RETRY_MILLISECONDS = 1500;
const OFFLINE = "starlint's server does not answer. Keep this tab open: it tries again.";

function uniqueName() {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
}

class Outbox {
  constructor(audit) {
    this.storageKey = `starlint-presses-${audit}`;
    this.presses = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "[]");
    this.name = uniqueName();
    this.count = 0;
    this.panel = null;
    this.failure = "";
    sessionStorage["starlint-tab"] ??= uniqueName();
    addEventListener("pagehide", () => {
      if (this.presses.length) navigator.sendBeacon(this.url, this.body(null));
    });
    addEventListener("beforeunload", (event) => this.failure && this.presses.length && event.preventDefault());
  }

  static of(audit) {
    window.starlintOutboxes ??= {};
    return (window.starlintOutboxes[audit] ??= new Outbox(audit));
  }

  connect(panel, { route }) {
    Object.assign(this, { panel, url: new URL(route, location.href).href });
    this.send();
  }

  add(press) {
    const receipt = `${this.name}-${++this.count}`;
    this.keep([...this.presses, { ...press, receipt }]);
    this.send();
    return receipt;
  }

  keep(presses) {
    this.presses = presses;
    try {
      sessionStorage.setItem(this.storageKey, JSON.stringify(presses));
    } catch {
      sessionStorage.removeItem(this.storageKey); // Over the quota. They are still sent from here.
    }
  }

  body(wants) {
    const tab = sessionStorage["starlint-tab"];
    return JSON.stringify({ presses: this.presses, wants: wants && { ...wants, tab, held: [...wants.held.keys()] } });
  }

  // One request at a time. What is pressed meanwhile goes with the next.
  async send() {
    this.due = true;
    if (this.sending) return;
    this.sending = true;
    await null; // The panel first finishes its move, so that it asks for what follows.
    while (this.due) {
      this.due = false;
      const panel = this.panel;
      const wants = panel?.wants() ?? null;
      const reply = await this.post(wants);
      const settled = new Set(reply.results.map((result) => result.receipt));
      this.keep(this.presses.filter((press) => !settled.has(press.receipt)));
      this.failure = reply.failure ?? "";
      this.panel?.receive(reply, panel === this.panel ? wants : null);
      if (this.failure && (this.panel || this.presses.length)) {
        this.due = true;
        await new Promise((wake) => setTimeout(wake, RETRY_MILLISECONDS));
      }
    }
    this.sending = false;
  }

  async post(wants) {
    try {
      const response = await fetch(this.url, { method: "POST", body: this.body(wants) });
      return { results: [], ...(await response.json()) };
    } catch {
      return { results: [], failure: OFFLINE };
    }
  }
}
