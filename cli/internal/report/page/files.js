/** The list of files beside the source. */
class Explorer {
  listed = report.files;
  input = /** @type {HTMLInputElement} */ (byId("filter"));
  source = new SourceView();
  list = new Listbox(byId("file-list"), (index, event) => {
    this.open(this.listed[index]);
    follow(event);
  });

  constructor() {
    byId("explorer").hidden = report.files.length === 0;
    this.input.addEventListener("input", () => {
      this.filter(this.input.value);
      remember();
    });
    this.input.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter" || this.listed.length === 0) return;
      this.open(this.listed[0]);
      visit(this.source.address);
    });
    this.list.box.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") byId("source").focus();
    });
    byId("explorer").addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape" && target !== this.input) dismissWhy();
    });
    // The sheet of a narrow screen belongs to the source, and must not cover the sections round it.
    new IntersectionObserver((changes) => {
      if (!changes.at(-1)?.isIntersecting) hideWhy();
    }).observe(byId("source"));
  }

  /** @param {string} text */
  filter(text) {
    const wanted = text.trim().toLowerCase();
    this.input.value = text;
    this.listed = report.files.filter(({ path }) => path.toLowerCase().includes(wanted));
    byId("no-match").textContent = this.listed.length === 0 ? `No file's path has “${text.trim()}”.` : "";
    this.list.fill(this.listed.map(renderFile));
    this.list.select(this.listed.findIndex((file) => file === this.source.file));
  }

  /** @param {SourceFile | undefined} file */
  open(file) {
    this.list.select(this.listed.findIndex((listed) => listed === file));
    this.source.show(file);
  }

  /** Shows what an address names, and returns what is wrong with it or "". @param {FilePlace} place */
  show({ path, file, line, end }) {
    this.open(file);
    if (!file) return `This report has no file “${path}”. It lists only the files that have lines of its range.`;
    if (line === undefined) return "";
    const count = file.lines?.length ?? 0;
    const exists = line >= 1 && line <= count;
    this.source.select(exists ? line : 0, exists ? Math.min(end ?? line, count) : 0);
    if (exists && (end ?? line) <= count) return "";
    return `This report has no line ${exists ? end : line} of ${file.path}. ${file.cut ?? `The file ends at line ${count}.`}`;
  }
}

/** @param {SourceFile} file */
function renderFile(file) {
  const meter = element("div", "meter");
  for (const owner of /** @type {const} */ (["ai", "human", "unknown"])) {
    meter.appendChild(element("i", owner)).style.flexGrow = String(file[owner]);
  }
  const lines = element("span", "soft", `${file.ai.toLocaleString("en")} AI`);
  const breakable = file.path.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", "")]);
  return element("div", "file", element("p", "", element("span", "", ...breakable), lines), meter);
}
