// One review at a time. The next cards are held here, so a key never waits for the server.

const first = (card) => card.reviews[0];

class Cards extends Panel {
  current = null; // It stays on screen until it is dealt with, whatever happens to the queue.
  ahead = [];
  cause = "";
  card = element("div", { className: "card" });
  end = element("div", { className: "end" });
  copies = element("input", { type: "checkbox", checked: true });
  copiesText = element("span");
  copiesLabel = element("label", {}, this.copies, this.copiesText);
  ratings = element("div", { className: "ratings" });
  measure = button("", "e", () => this.notify("measure", this.current.reviews[0]), "small");
  hint = element("span");
  estimate = element("div");
  soFar = element(
    "details",
    { className: "so-far", ontoggle: () => this.outbox.send() },
    element("summary", {}, "The estimate so far"),
    this.estimate,
    element("div", { className: "faint" }, "Read to the end: to stop when the figure pleases you makes it biased."),
  );

  build() {
    const { verdicts, causes, source, question } = this.data;
    this.verdictButtons = verdicts.map(({ name, title, key }) => button(title, key, () => this.give(name)));
    this.causeButtons = causes.map(({ name, title, key }) => {
      const toggle = () => {
        this.cause = this.cause === name ? "" : name;
        this.draw();
      };
      return Object.assign(button(title, key, toggle, "small"), { value: name });
    });
    // A random sample with its hard cases skipped would no longer be random.
    this.skipButton = source === "sample" ? null : button("Skip", "s", () => this.skip());
    this.deciding = element(
      "div",
      { className: "stack" },
      this.ratings,
      element("div", { className: "faint" }, `If you wish, first a ${causes.length ? "cause or a " : ""}note`),
      ...this.causeButtons,
    );
    const typing = document.activeElement === this.note;
    const keys = element(
      "div",
      { className: "stack keys" },
      question && element("b", {}, question),
      ...this.verdictButtons,
      element("div", { className: "pair" }, this.skipButton, this.undoButton),
      this.status,
      this.deciding,
      this.note,
      this.copiesLabel,
    );
    const more = element("div", { className: "more faint" }, this.hint, this.measure);
    const review = element("div", {}, this.card, this.end, more, source === "sample" && this.soFar);
    this.root.replaceChildren(this.progress, this.alert, element("div", { className: "columns" }, review, keys));
    if (typing) this.note.focus();
    this.drawn = undefined;
    this.draw();
  }

  give(verdict, rating = this.current?.proposal) {
    if (!this.current || this.blocked) return;
    const mismatch = verdict === "mismatch";
    if (mismatch && rating === null) {
      this.refusal = this.current.choices.length
        ? "There is no rating to propose for this review. Choose the one that it should have."
        : "A rating in the middle has no other side, so it can't be a mismatch here.";
      return this.draw();
    }
    const reviews = this.current.reviews.slice(0, this.copies.checked ? undefined : 1);
    const [cause, note] = [this.cause, this.note.value];
    const receipt = this.press({ reviews, verdict, rating: mismatch ? rating : null, cause, note });
    this.leave({ receipt, cause, note, withCopies: this.copies.checked });
  }

  skip() {
    if (!this.current) {
      this.steps = this.steps.filter((step) => step.receipt); // At the end: back to the skipped.
    } else {
      this.said = "Skipped.";
      this.leave({ receipt: null, withCopies: true });
    }
    this.outbox.send();
  }

  leave(step) {
    this.steps.push({ ...step, card: this.current, who: this.who });
    this.empty = "";
    this.show(this.ahead.shift());
    this.draw();
  }

  // A review that has a verdict comes with the auditor's own cause and note.
  show(card, { cause = card?.cause ?? "", note = card?.note ?? "", withCopies = true } = {}) {
    this.current = card ?? null;
    this.cause = cause;
    this.note.value = note;
    this.copies.checked = withCopies;
  }

  stepBack(step) {
    if (this.current) this.ahead.unshift(this.current);
    this.empty = "";
    this.show(step?.card, step);
    // Only the server knows which review an undo from the log brings back.
    if (!step) this.ahead = [];
  }

  wants() {
    const behind = (withCopies) =>
      this.steps.filter((step) => step.withCopies === withCopies).map((step) => step.card.reviews[0]);
    return { ...super.wants(), behind: behind(false), with_copies: behind(true), estimate: this.soFar.open };
  }

  receive(reply, wants) {
    if (reply.list && wants) this.estimate.textContent = reply.list.estimate ?? "";
    super.receive(reply, wants);
  }

  except(entries, cards) {
    const known = new Set([...this.steps.map((step) => step.card), ...cards].map(first));
    return entries.filter((card) => !known.has(first(card)));
  }

  // Its order can't be trusted, but its cards keep a fast typist supplied.
  takeOutdated(entries) {
    if (this.current) this.ahead.push(...this.except(entries, [this.current, ...this.ahead]));
  }

  take(entries, empty) {
    const waiting = this.except(entries, []);
    this.empty = empty;
    // A colleague may have read the sample's last review, though it is on screen here.
    if (!this.current || (!entries.length && this.data.source === "sample")) this.show(waiting[0]);
    if (!this.current) {
      if (entries.length || this.outbox.presses.length) this.empty = "";
      else if (this.data.source === "sample") this.notify("finished", true);
      return;
    }
    const shown = new Set(this.current.reviews);
    this.current = waiting.find((card) => first(card) === first(this.current)) ?? this.current;
    this.ahead = waiting.filter((card) => !card.reviews.some((review) => shown.has(review)));
  }

  draw() {
    super.draw();
    const card = this.current;
    if (card !== this.drawn) this.drawCard(card);
    const skipped = this.steps.filter((step) => !step.receipt).length;
    const atEnd = !card && this.empty;
    this.end.hidden = Boolean(card);
    this.end.textContent = !atEnd
      ? "Loading…"
      : skipped
        ? `This is the end of the list. You skipped ${skipped} on the way.`
        : this.empty;
    const deciding = [...this.verdictButtons, ...this.causeButtons, ...this.ratings.querySelectorAll("button")];
    for (const control of deciding) control.disabled = !card || this.blocked;
    for (const control of this.causeButtons) control.ariaPressed = control.value === this.cause;
    if (this.skipButton) {
      this.skipButton.firstChild.textContent = atEnd && skipped ? "Back to them" : "Skip";
      this.skipButton.disabled = !card && !(atEnd && skipped);
    }
  }

  drawCard(card) {
    this.drawn = card;
    const open = this.card.querySelector("details")?.open ?? this.detailsOpen;
    this.card.innerHTML = card?.html ?? "";
    this.card.hidden = !card;
    this.card.dataset.review = card?.reviews[0] ?? "";
    this.card.querySelector("details")?.toggleAttribute("open", Boolean((this.detailsOpen = open)));
    this.hint.textContent = card?.hint ?? "";
    this.measure.firstChild.textContent = card?.measure ?? "";
    this.measure.hidden = this.measure.disabled = !card?.measure;
    this.copiesLabel.hidden = !(card?.reviews.length > 1);
    this.copiesText.textContent = card?.copies ?? "";

    const choices = (card?.choices ?? []).map((at) => this.data.ratings[at]);
    const proposed = choices.find(({ value }) => value === card.proposal);
    const label = this.data.verdicts[0].title + (proposed ? `: should be ${proposed.name}` : "");
    this.verdictButtons[0].firstChild.textContent = label;
    const choose = (value) => this.give("mismatch", value);
    let controls = choices.map(({ value, title, key }) => button(title, key, () => choose(value), "small"));
    if (choices.length > 10) {
      const options = choices.map(({ value, name }) => new Option(name, value));
      const list = element("select", { ariaLabel: "Should be" }, new Option("Choose a rating", ""), ...options);
      controls = [list, button("Record", "", () => list.value && choose(Number(list.value)), "small")];
    }
    const title = element("div", { className: "faint" }, "Mismatch, and it should be");
    this.ratings.replaceChildren(...(choices.length ? [title, ...controls] : []));
  }
}
