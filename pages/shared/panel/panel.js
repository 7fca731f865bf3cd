// What the cards and the table share: the keys, the status line, and undo.

// Children that are strings become text. Markup comes only from the server, which escapes it.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, key, onclick, className = "") {
  const made = element("button", { type: "button", className, onclick }, element("span", {}, label));
  if (key) {
    made.append(element("kbd", { ariaHidden: "true" }, key.toUpperCase()));
    made.ariaKeyShortcuts = made.dataset.key = key;
  }
  // A double click must not reach the next card, nor Space repeat the last click.
  made.addEventListener("click", (event) => event.detail > 1 && event.stopImmediatePropagation(), true);
  made.addEventListener("mousedown", (event) => {
    event.preventDefault();
    document.activeElement?.blur();
  });
  return made;
}

function takesText(target) {
  return target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
}

class Panel {
  constructor(root, data, notify) {
    Object.assign(this, { root, data, notify });
    this.outbox = Outbox.of(data.audit);
    this.held = new Map(); // What the server has sent, by its key, so that it is sent only once.
    this.steps = []; // What undo takes back, last first.
    this.undos = 0;
    this.progress = element("div", { className: "progress" });
    this.status = element("div", { className: "status", role: "status" });
    this.alert = element("div", { className: "alert", role: "alert" });
    this.note = element("input", { placeholder: "Note (N)", ariaLabel: "Note", maxLength: 2000 });
    this.undoButton = button("Undo", "z", () => this.undo());
  }

  update(data) {
    if (data.version !== this.data.version) this.held = new Map();
    this.data = data;
    this.steps = this.steps.filter((step) => step.who === this.who); // Nobody undoes another's work.
    this.build();
    this.outbox.connect(this, data);
  }

  close() {
    if (this.outbox.panel === this) this.outbox.panel = null;
  }

  // The name as it stands in its field, which the server may not have heard of yet.
  get who() {
    const field = document.querySelector(".st-key-who input");
    return field ? field.value.trim() || field.placeholder : this.data.who;
  }

  get blocked() {
    return !this.data.writable || Boolean(this.outbox.failure);
  }

  onKey(event) {
    const target = event.composedPath()[0];
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (takesText(target)) {
      const done = event.key === "Enter" && target.matches(".verdicts input, .st-key-who input");
      if (event.key === "Escape" || done) target.blur();
      return;
    }
    if (target.closest("[role=dialog], [role=listbox]")) return;
    // On a keyboard in another script, the key's place stands for the letter.
    const typed = /^[\x00-\x7f]+$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
    const key = typed.toLowerCase();
    const control = this.root.querySelector(`button[data-key="${CSS.escape(key)}"]`);
    if (key !== "n" && !control) return;
    event.preventDefault();
    if (event.repeat) return;
    if (key === "n") this.note.focus();
    else control.click();
  }

  press(press) {
    const { source, kind } = this.data;
    this.refusal = "";
    return this.outbox.add({ who: this.who, source, kind, ...press });
  }

  undo() {
    if (this.blocked) return;
    const step = this.steps.pop();
    this.undos++;
    // Past this page's first step it goes on into the log, so it works after a reload.
    if (!step || step.receipt) this.press({ undo: true, of: step?.receipt ?? null });
    else this.outbox.send();
    this.said = step?.receipt === null ? "Back at the skipped review." : "";
    this.stepBack(step);
    this.draw();
  }

  wants() {
    const { list, version } = this.data;
    return { list, version, held: this.held, undos: this.undos };
  }

  receive(reply, wants) {
    for (const result of reply.results) {
      if (result.refusal) {
        this.refusal = result.refusal;
        const step = this.steps.find((each) => each.receipt === result.receipt);
        this.steps = this.steps.filter((each) => each !== step);
        if (step) this.stepBack(step);
      } else {
        this.said = result.said;
      }
    }
    if (reply.list && wants) {
      const entries = reply.list.entries.map((entry) => wants.held.get(entry.key) ?? entry);
      const fresh = wants.version === this.data.version;
      if (fresh) this.held = new Map(entries.map((entry) => [entry.key, entry]));
      this.progress.innerHTML = reply.list.progress;
      // A list from before an undo lacks the review that came back. Another is on its way.
      if (fresh && wants.undos === this.undos) this.take(entries, reply.list.empty);
      else this.takeOutdated(entries);
    }
    this.draw();
  }

  takeOutdated() {}

  draw() {
    const waiting = this.outbox.presses.length;
    const unsaved = waiting ? ` Waiting to be saved: ${waiting}.` : "";
    this.alert.textContent = this.outbox.failure ? this.outbox.failure + unsaved : (this.refusal ?? "");
    const idle = this.data.writable ? `Auditing as ${this.who}.` : "This audit is read-only.";
    this.status.textContent = waiting ? "Saving…" : this.said || idle;
    this.undoButton.disabled = this.blocked;
    this.root.dataset.waiting = waiting;
  }
}
