/** One file's lines, with their owners in the gutter. */
class SourceView {
  /** @type {Span[]} */
  spans = [];
  /** The span of each line, from 0. @type {(Span | undefined)[]} */
  spanOf = [];

  /** @param {(line: number) => void} chosen told when the reader picks a line */
  constructor(chosen) {
    this.chosen = chosen;
    this.list = new Listbox(byId("source"), (index, clicked) => {
      this.choose(index + 1);
      if (clicked) summonWhy();
    });
    this.list.box.addEventListener("keydown", (event) => this.press(event));
  }

  /** Shows a file at a line, or else at its first AI line. @param {SourceFile} file @param {number} [line] */
  show(file, line) {
    const lines = file.lines ?? [];
    this.spans = file.spans ?? [];
    this.spanOf = new Array(lines.length);
    for (const span of [...(file.older ?? []), ...this.spans]) this.spanOf.fill(span, span.start - 1, span.end);
    byId("file-name").textContent = file.path;
    byId("file-cut").textContent = file.cut ?? "";
    byId("why").replaceChildren();
    byId("why").classList.remove("asked");
    this.list.fill(lines.map((text, index) => this.renderLine(text, index)));
    const start = (this.spans.find(({ owner }) => owner === "ai") ?? this.spans[0])?.start ?? 1;
    if (lines.length > 0) this.select(Math.min(line || start, lines.length));
  }

  /** @param {string} text @param {number} index */
  renderLine(text, index) {
    const [span, above] = [this.spanOf[index], this.spanOf[index - 1]];
    const owner = span?.owner ?? "unknown";
    const older = !span?.commit;
    const label = above?.owner === owner && !above.commit === older ? "" : ownerNames[owner];
    const line = element("div", `line ${owner}${older ? " older" : ""}`,
      element("span", "gutter", label), element("span", "number", String(index + 1)), element("span", "code", text));
    line.setAttribute("aria-description", ownerNames[owner] + (older ? ", older than the range" : ""));
    return line;
  }

  /** @param {number} line */
  select(line) {
    this.list.select(line - 1);
    explain(line, this.spanOf[line - 1]);
  }

  /** @param {number} line */
  choose(line) {
    this.select(line);
    this.chosen(line);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const line = this.list.selected + 1;
    const written = this.spans.filter(({ owner }) => owner === "ai");
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      summonWhy();
      byId("why").focus({ preventScroll: true });
    } else if (event.key === "n") {
      this.choose(written.find(({ start }) => start > line)?.start ?? line);
    } else if (event.key === "p") {
      this.choose(written.filter(({ start }) => start < line).at(-1)?.start ?? line);
    }
  }
}
