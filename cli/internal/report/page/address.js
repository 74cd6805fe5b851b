/**
 * An address names a section, a session with perhaps one of its entries, or a file with perhaps some lines.
 * @typedef {{kind: "section", id: string}} SectionPlace the id is "" for the top
 * @typedef {{kind: "session", index: number, entry: number}} SessionPlace
 * @typedef {{kind: "file", path: string, file?: SourceFile, line?: number, end?: number}} FilePlace
 */

/** @param {SourceFile} file @param {number} line @param {number} end */
function fileAddress(file, line, end) {
  const path = encodeURIComponent(file.path).replaceAll("%2F", "/");
  if (line < 1) return `#./${path}`;
  return end > line ? `#${path}:${line}-${end}` : `#${path}:${line}`;
}

/** @param {number} index @param {number} entry or -1 */
function sessionAddress(index, entry) {
  return entry < 0 ? `#session-${index}` : `#session-${index}/${entry}`;
}

/** @param {string} address @returns {SectionPlace | SessionPlace | FilePlace} */
function placeOf(address) {
  const name = address.slice(1);
  if (name === "" || document.getElementById(name)?.tagName === "SECTION") return { kind: "section", id: name };
  const [, index, entry] = /^session-(\d+)(?:\/(\d+))?$/.exec(name) ?? [];
  const session = report.sessions[Number(index)];
  if (session && (entry === undefined || session.entries?.[Number(entry)])) {
    return { kind: "session", index: Number(index), entry: Number(entry ?? -1) };
  }
  const [, path = name, first, last = first] = /^(.*)(?::|%3A)L?(\d+)(?:[-,]L?(\d+))?$/i.exec(name) ?? [];
  const place = { path: decoded(path), file: fileAt(path) };
  if (first === undefined) return { kind: "file", ...place };
  return { kind: "file", ...place, line: Math.min(Number(first), Number(last)), end: Math.max(Number(first), Number(last)) };
}

/** A typed path is escaped only in part, and may itself hold a percent sign. @param {string} typed */
function fileAt(typed) {
  const spellings = [decoded(typed), typed].map((path) => path.replace(/^\.?\//, "").normalize());
  return spellings.map((wanted) => report.files.find(({ path }) => path.normalize() === wanted)).find(Boolean);
}

/** @param {string} text */
function decoded(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escaped) => new URLSearchParams(`x=${escaped}`).get("x") ?? escaped);
}
