// Many reviews at once, with one verdict for the rows that are ticked.

class Table extends Panel {
  rows = [];
  ticked = new Set(); // Reviews, not places: a tick stays on its review when the list changes.
  rating = element("select", { ariaLabel: "A mismatch should be" });
  cause = element("select", { ariaLabel: "Cause" });
  all = element("input", { type: "checkbox", ariaLabel: "Tick every row" });
  count = element("b");
  body = element("tbody");
  end = element("div", { className: "end" });
  scroller = element("div", { className: "scroller", tabIndex: 0 });

  build() {
    const { verdicts, ratings, causes, columns } = this.data;
    const fill = (list, nothing, options) => {
      const chosen = list.value;
      list.replaceChildren(new Option(nothing, ""), ...options);
      list.value = options.some((option) => option.value === chosen) ? chosen : "";
      list.hidden = !options.length;
      list.onchange = (event) => this.byMouse && event.target.blur();
      list.onpointerdown = list.onkeydown = (event) => (this.byMouse = event.type === "pointerdown");
    };
    fill(this.rating, "Should be: as its text suggests", ratings.map((r) => new Option(`Should be ${r.name}`, r.value)));
    fill(this.cause, "No cause", causes.map(({ name, title }) => new Option(title, name)));
    const titles = columns.map((title) => element("th", {}, title));
    const head = element("thead", {}, element("tr", {}, element("th", {}, this.all), ...titles));
    if (this.verdictButtons) return this.scroller.querySelector("thead").replaceWith(head);

    this.verdictButtons = verdicts.map(({ name, title, key }) => button(title, key, () => this.give(name)));
    this.all.onchange = () => this.tick(this.rows, this.all.checked);
    this.body.onclick = (event) => this.onRowClick(event);
    this.scroller.append(element("table", {}, head, this.body), this.end);
    this.root.replaceChildren(
      this.progress,
      this.alert,
      element("div", { className: "bar" }, this.rating, this.cause, this.note),
      element("div", { className: "bar" }, ...this.verdictButtons, this.undoButton, this.count, this.status),
      this.scroller,
    );
    this.draw();
  }

  onRowClick(event) {
    const at = event.target.closest("tr")?.sectionRowIndex;
    if (at === undefined || (!event.shiftKey && getSelection().toString() && !event.target.matches("input"))) return;
    const from = event.shiftKey ? Math.min(this.lastClicked ?? at, this.rows.length - 1) : at;
    const on = !this.ticked.has(this.rows[at].reviews[0]);
    this.lastClicked = at;
    this.tick(this.rows.slice(Math.min(from, at), Math.max(from, at) + 1), on);
  }

  tick(rows, on) {
    for (const row of rows) this.ticked[on ? "add" : "delete"](row.reviews[0]);
    this.draw();
  }

  give(verdict) {
    const rows = this.rows.filter((row) => this.ticked.has(row.reviews[0]));
    if (!rows.length || this.blocked) return;
    const fields = [this.rating, this.cause, this.note].map((field) => field.value);
    const [chosen, cause, note] = fields;
    const rating = chosen ? Number(chosen) : rows.map((row) => row.proposal);
    const reviews = rows.map((row) => row.reviews[0]);
    const receipt = this.press({ reviews, verdict, rating: verdict === "mismatch" ? rating : null, cause, note });
    this.steps.push({ receipt, rows, fields, who: this.who });
    this.restore([], ["", "", ""]);
    this.draw();
  }

  // Only the verdicts given in this table, as only those come back on screen.
  undo() {
    if (this.steps.length) return super.undo();
    this.said = "Nothing to undo in this table. In Cards, Undo shows and takes back earlier verdicts.";
    this.draw();
  }

  // After an undo or a refusal, the batch is ticked again as it was.
  stepBack(step) {
    if (step && !this.ticked.size) this.restore(step.rows, step.fields);
  }

  restore(rows, fields) {
    this.ticked = new Set(rows.map((row) => row.reviews[0]));
    [this.rating.value, this.cause.value, this.note.value] = fields;
  }

  // A ticked row keeps its place even if a colleague has given it a verdict meanwhile.
  take(entries, empty) {
    this.empty = empty;
    const listed = new Set(entries.map((row) => row.reviews[0]));
    const rows = [...entries];
    this.rows.forEach((row, at) => {
      if (this.ticked.has(row.reviews[0]) && !listed.has(row.reviews[0])) rows.splice(at, 0, row);
    });
    for (const row of rows) {
      row.element ??= element("tr", { innerHTML: row.html });
      row.element.dataset.review = row.reviews[0];
    }
    if (rows.length !== this.rows.length || rows.some((row, at) => row !== this.rows[at])) {
      this.body.replaceChildren(...rows.map((row) => row.element));
    }
    this.rows = rows;
  }

  draw() {
    super.draw();
    let count = 0;
    for (const row of this.rows) {
      count += row.element.querySelector("input").checked = this.ticked.has(row.reviews[0]);
    }
    this.all.checked = count > 0 && count === this.rows.length;
    this.count.textContent = count ? `${count} ticked` : "";
    this.end.textContent = this.empty ?? "Loading…";
    this.end.hidden = !this.end.textContent;
    for (const control of this.verdictButtons) control.disabled = !count || this.blocked;
  }
}
