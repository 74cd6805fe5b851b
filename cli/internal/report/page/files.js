/** The list of files beside the source. The address follows it, as #PATH:LINE, so that a line can be linked. */
class Explorer {
  listed = report.files;
  /** @type {SourceFile | undefined} */
  current;
  source = new SourceView((line) => this.remember(line));
  list = new Listbox(byId("file-list"), (index) => {
    this.open(this.listed[index]);
    this.remember(this.source.list.selected + 1);
  });

  /** @param {string} text */
  filter(text) {
    this.listed = report.files.filter(({ path }) => path.toLowerCase().includes(text.trim().toLowerCase()));
    this.list.fill(this.listed.map(renderFile));
    if (this.current) this.list.select(this.listed.indexOf(this.current));
  }

  /** @param {SourceFile | undefined} file @param {number} [line] */
  open(file, line) {
    if (!file) return;
    this.current = file;
    this.list.select(this.listed.indexOf(file));
    this.source.show(file, line);
  }

  /** @param {number} line */
  remember(line) {
    if (this.current) history.replaceState(null, "", addressOf(this.current) + line);
  }

  followAddress() {
    const [, prefix, line] = /^(.*:)(\d+)$/.exec(location.hash) ?? [];
    const file = report.files.find((candidate) => addressOf(candidate) === prefix);
    if (!file) return;
    this.open(file, Number(line));
    byId("files").scrollIntoView();
    summonWhy();
  }
}

/** @param {SourceFile} file */
function addressOf(file) {
  return `#${encodeURIComponent(file.path).replaceAll("%2F", "/")}:`;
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

function startFiles() {
  if (report.files.length === 0) return;
  byId("explorer").hidden = false;
  const explorer = new Explorer();
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  filter.addEventListener("input", () => explorer.filter(filter.value));
  filter.addEventListener("keydown", ({ key }) => key === "Enter" && explorer.open(explorer.listed[0]));
  byId("file-list").addEventListener("keydown", ({ key }) => key === "Enter" && byId("source").focus());
  byId("explorer").addEventListener("keydown", ({ key, target }) => key === "Escape" && target !== filter && dismissWhy());
  addEventListener("hashchange", () => explorer.followAddress());
  explorer.filter("");
  explorer.open(report.files[0]);
  explorer.followAddress();
}
