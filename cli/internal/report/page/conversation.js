const entryNames = { prompt: "Prompt", instruction: "Instruction", reply: "Reply", plan: "Plan", lesson: "Lesson", call: "Call", result: "Result", error: "Error" };

/** @param {Session} session @param {Entry} entry @returns {HTMLElement} */
function renderEntry(session, entry) {
  const { kind, text = "" } = entry;
  if (kind === "gap") return element("p", "cut", text);
  const classes = `entry ${kind}${entry.subagent ? " delegated" : ""}`;
  if (kind === "interruption") return element("p", classes, text);
  const subagent = entry.subagent && `subagent “${entry.subagent}”`;
  const specs = (entry.specs ?? []).flatMap((index) => session.specs?.[index] ?? [])
    .map((spec) => (spec.image ? unfolded(renderSpec(spec)) : renderSpec(spec)));
  if (kind === "call" || kind === "result" || kind === "error") {
    const telling = text.slice(0, 1000).split("\n").filter((line) => !/: (true|false)$/.test(line)).join(" ");
    const gist = dotted(subagent, telling.slice(0, 200) || specs[0]?.querySelector("b")?.textContent || undefined);
    const summary = element("summary", "", element("b", "", entry.title ?? entryNames[kind]), " ", element("span", "gist", gist));
    return element("details", classes, summary, element("pre", "", text), ...specs);
  }
  const who = element("p", "who", dotted(entryNames[kind], entry.title, subagent, entry.time));
  return element("div", classes, who, kind === "reply" || kind === "plan" ? renderMarkdown(text) : element("p", "text", text), ...specs);
}

/** @param {Session} session */
function renderSpecs(session) {
  return (session.specs ?? []).filter(({ title }) => title).map(renderSpec);
}

/** @param {Spec} spec */
function renderSpec(spec) {
  const summary = element("summary", "", element("b", "", spec.title), " ", spec.about);
  if (!spec.image) return element("details", "entry spec", summary, element("pre", "", spec.text));
  const image = element("img", "");
  image.src = spec.image;
  image.alt = spec.title;
  const zoom = element("button", "zoom", image);
  zoom.title = "Show at its own size";
  zoom.addEventListener("click", () => enlarge(image));
  return element("details", "entry spec", summary, zoom);
}

const picture = /** @type {HTMLDialogElement} */ (byId("picture"));

/** @param {HTMLImageElement} image */
function enlarge(image) {
  picture.replaceChildren(button("Close", () => picture.close()), image.cloneNode());
  picture.showModal();
}

/** @param {HTMLElement} rendered */
function unfolded(rendered) {
  if (rendered instanceof HTMLDetailsElement) rendered.open = true;
  return rendered;
}

/** @param {string} title @param {HTMLElement[]} parts */
function titled(title, parts) {
  return parts.length > 0 ? [element("h4", "", title), ...parts] : [];
}
