const entryNames = { prompt: "Prompt", instruction: "Instruction", reply: "Reply", call: "Call", result: "Result", error: "Error" };

/** @param {Session} session @param {Entry} entry */
function renderEntry(session, entry) {
  if (entry.kind === "gap") return element("p", "cut", entry.text);
  const subagent = entry.subagent && `subagent “${entry.subagent}”`;
  const specs = (entry.specs ?? []).flatMap((index) => session.specs?.[index] ?? [])
    .map((spec) => (spec.image ? unfolded(renderSpec(spec)) : renderSpec(spec)));
  if (entry.kind === "prompt" || entry.kind === "instruction" || entry.kind === "reply") {
    const who = element("p", "who", dotted(entryNames[entry.kind], entry.title, subagent, entry.time));
    return element("div", `entry ${entry.kind}`, who, element("p", "text", entry.text), ...specs);
  }
  const telling = entry.text?.split("\n").filter((line) => !/: (true|false)$/.test(line)).join(" ");
  const gist = dotted(subagent, telling?.slice(0, 200) ?? specs[0]?.querySelector("b")?.textContent ?? undefined);
  const summary = element("summary", "", element("b", "", entry.title ?? entryNames[entry.kind]), " ", element("span", "gist", gist));
  return element("details", `entry ${entry.kind}`, summary, element("pre", "", entry.text), ...specs);
}

/** @param {Spec} spec */
function renderSpec(spec) {
  const summary = element("summary", "", element("b", "", spec.title), " ", spec.about);
  if (!spec.image) return element("details", "entry spec", summary, element("pre", "", spec.text));
  const image = element("img", "");
  image.src = spec.image;
  image.alt = spec.title;
  return element("details", "entry spec", summary, image);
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
