/**
 * Marked only divides the text. HTML stays text, and a link or an image only shows its address.
 * @typedef {{type: string, raw: string, text?: string, tokens?: Mark[], items?: Mark[], lang?: string, href?: string,
 *   ordered?: boolean, start?: number, header?: Mark[], rows?: Mark[][]}} Mark
 * @type {{lexer: (text: string) => Mark[]}}
 */
const markdown = Reflect.get(window, "marked");

/** @type {Record<string, keyof HTMLElementTagNameMap>} */
const markTags = { paragraph: "p", heading: "h5", blockquote: "blockquote", list_item: "li", strong: "strong", em: "em", del: "del", codespan: "code" };

/** @param {string} text */
function renderMarkdown(text) {
  try {
    return element("div", "markdown", ...markdown.lexer(text).map(renderMark));
  } catch {
    return element("p", "text", text); // It is nested too deeply.
  }
}

/** @param {Mark} mark @returns {Node | string} */
function renderMark(mark) {
  const tag = markTags[mark.type];
  if (tag) return element(tag, "", ...inside(mark));
  switch (mark.type) {
    case "text":
    case "escape":
      return element("span", "", ...inside(mark));
    case "space":
      return "";
    case "br":
    case "hr":
      return element(mark.type, "");
    case "link":
      return element("span", "", ...inside(mark), mark.text === mark.href ? "" : ` (${mark.href})`);
    case "code":
      return element("pre", "", ...colourLines((mark.text ?? "").split("\n"), mark.lang ?? "").flatMap((line) => [...line, "\n"]));
    case "list":
      return renderList(mark);
    case "table":
      return element("table", "", renderRow("th", mark.header ?? []), ...(mark.rows ?? []).map((row) => renderRow("td", row)));
    default:
      return mark.raw;
  }
}

/** @param {Mark} mark */
function inside(mark) {
  return mark.tokens?.map(renderMark) ?? [mark.text];
}

/** @param {Mark} mark */
function renderList(mark) {
  const list = element(mark.ordered ? "ol" : "ul", "", ...(mark.items ?? []).map(renderMark));
  if (list instanceof HTMLOListElement) list.start = mark.start ?? 1;
  return list;
}

/** @param {"th" | "td"} tag @param {Mark[]} cells */
function renderRow(tag, cells) {
  return element("tr", "", ...cells.map((cell) => element(tag, "", ...inside(cell))));
}
