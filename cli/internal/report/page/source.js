/** One file's lines, with their owners in the gutter. */
class SourceView {
  /** @type {SourceFile | undefined} */
  file;
  /** The span of each line, from 0. @type {(Span | undefined)[]} */
  spanOf = [];
  /** The last line of the selection. */
  end = 0;
  list = new Listbox(byId("source"), (index, event) => this.choose(index + 1, event));

  constructor() {
    this.list.box.addEventListener("keydown", (event) => this.press(event));
  }

  /** The address of the selection. */
  get address() {
    return this.file && fileAddress(this.file, this.list.selected + 1, this.end);
  }

  /** Shows a file at its first AI line, or for undefined nothing. @param {SourceFile | undefined} file */
  show(file) {
    const { lines = [], spans = [], older = [], path = "", cut = "" } = file ?? {};
    if (file !== this.file) {
      this.file = file;
      this.spanOf = new Array(lines.length);
      for (const span of [...older, ...spans]) this.spanOf.fill(span, span.start - 1, span.end);
      byId("file-name").textContent = path;
      byId("file-cut").textContent = cut;
      const coloured = colourLines(lines, path);
      this.list.fill(lines.map((_, index) => this.renderLine(coloured[index] ?? [], index)));
    }
    hideWhy();
    const first = spans.find(({ owner }) => owner === "ai") ?? spans[0];
    this.select(Math.min(first?.start ?? 1, lines.length));
  }

  /** @param {(Node | string)[]} code @param {number} index */
  renderLine(code, index) {
    const span = this.spanOf[index];
    const above = this.spanOf[index - 1];
    const owner = span?.owner ?? "unknown";
    const older = !span?.commit;
    const label = above?.owner === owner && !above.commit === older ? "" : ownerNames[owner];
    const line = element("div", `line ${owner}${older ? " older" : ""}`,
      element("span", "gutter", label), element("span", "number", String(index + 1)), element("span", "code", ...code));
    line.setAttribute("aria-description", ownerNames[owner] + (older ? ", older than the range" : ""));
    return line;
  }

  /** Selects lines, and explains the first. Line 0 is none. @param {number} line @param {number} [end] */
  select(line, end = line) {
    this.end = end;
    this.list.select(line - 1);
    for (const row of this.list.box.querySelectorAll(".picked")) row.classList.remove("picked");
    for (let index = line; index < end; index++) this.list.box.children[index]?.classList.add("picked");
    if (line > 0) explain(this.file?.lines ?? [], line, this.spanOf[line - 1]);
    else byId("why").replaceChildren();
  }

  /** @param {number} line @param {MouseEvent | KeyboardEvent} event */
  choose(line, event) {
    const clicked = event instanceof MouseEvent;
    const anchor = this.list.selected + 1;
    if (clicked && event.shiftKey && anchor > 0) this.select(Math.min(anchor, line), Math.max(anchor, line));
    else this.select(line);
    if (clicked) summonWhy();
    follow(event);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const line = this.list.selected + 1;
    const written = (this.file?.spans ?? []).filter(({ owner }) => owner === "ai");
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      summonWhy();
      byId("why").focus({ preventScroll: true });
    } else if (event.key === "n") {
      this.choose(written.find(({ start }) => start > line)?.start ?? line, event);
    } else if (event.key === "p") {
      this.choose(written.filter(({ start }) => start < line).at(-1)?.start ?? line, event);
    }
  }
}
