/** Fills the panel beside the source. @param {string[]} lines @param {number} line @param {Span | undefined} span */
function explain(lines, line, span) {
  const panel = byId("why");
  const chip = span && element("span", `chip ${span.owner}`, ownerNames[span.owner]);
  const close = button("Close", dismissWhy);
  close.id = "close";
  panel.replaceChildren(element("h3", "", `Line ${line}`, chip, close));
  panel.scrollTo(0, 0);
  if (!span?.commit) {
    panel.append(element("p", "", dotted(span?.agent, span?.model)),
      element("p", "soft", "This line is older than the range of this report, and is in none of its counts. trace why explains it."));
    return;
  }
  const session = report.sessions[span.session];
  const commit = report.commits.find(({ id }) => id === span.commit);
  const writer = {
    ai: dotted(span.agent, span.model, session && `session ${session.id.slice(0, 13)}`, span.grounds),
    human: span.grounds ? `A person's line: ${span.grounds}.` : "No agent wrote this line, and it was committed where recording was on.",
    unknown: `The owner is ${span.grounds}.`,
  };
  panel.append(
    element("p", "", writer[span.owner]),
    element("p", "soft", dotted(span.commit.slice(0, 8), commit?.subject, commit?.author, commit?.date)),
    ...(span.owner === "ai" ? background(span, session, lines, line) : []),
  );
}

/** What led to an AI line. @param {Span} span @param {Session | undefined} session @param {string[]} lines @param {number} line */
function background({ origin: cause, session: index }, session, lines, line) {
  const note = (/** @type {string} */ text) => element("p", "cut", text);
  if (!session) return [note("Its session was left out to keep the report small.")];
  if (session.absent) return [note(session.absent)];
  /** @param {number[]} indexes @param {string} [otherwise] */
  const render = (indexes, otherwise) => {
    const rendered = indexes.flatMap((at) => session.entries?.[at] ?? []).map((entry) => renderEntry(session, entry));
    return rendered.length === 0 && otherwise ? [note(otherwise)] : rendered;
  };
  const parts = [];
  if (cause) {
    const call = render([cause.call], "The call was left out to keep the report small.").map(unfolded);
    narrowTo(call[0]?.querySelector("pre"), lines, line);
    parts.push(
      ...titled("What was asked", render(cause.asked, "The prompt is not in this report.")),
      ...titled("The approved plan", render([cause.plan])),
      ...titled(cause.guessed ? "The call that probably wrote it" : "The call that wrote it", call),
      ...titled("The answer", render([cause.reply], cause.noReply ?? "The closing reply was left out to keep the report small.")),
    );
  } else {
    parts.push(note("The call that wrote this line is not in the stored conversation."));
  }
  const whole = link("whole", "Open the whole conversation", sessionAddress(index, cause?.call ?? -1));
  return [...parts, ...titled("Specs and images", renderSpecs(session)), whole];
}

/**
 * Cuts a call down to its first line and the part that holds a line of the file.
 * @param {HTMLElement | null | undefined} call @param {string[]} lines @param {number} line
 */
function narrowTo(call, lines, line) {
  if (!call) return;
  const around = 6;
  const rows = (call.textContent ?? "").split("\n");
  const at = rowHolding(rows, lines, line - 1);
  const start = Math.max(at - around, 0);
  const end = Math.max(at, around) + around + 1;
  /** @type {(Node | string)[]} */
  const shown = rows.slice(start, end).map((row, index) => (start + index === at ? element("mark", "", row) : row));
  if (start > 1) shown.unshift(element("span", "soft", `… ${start - 1} earlier`));
  if (start > 0) shown.unshift(rows[0] ?? "");
  if (end < rows.length) shown.push(element("span", "soft", `… ${rows.length - end} more`));
  call.replaceChildren(...shown.flatMap((row) => [row, "\n"]));
}

/** Of the rows that have a line's text, finds the one with most of its neighbours, or -1. @param {string[]} rows @param {string[]} lines @param {number} index */
function rowHolding(rows, lines, index) {
  const holds = (/** @type {number} */ row, /** @type {number} */ offset) => {
    const text = lines[index + offset]?.trim();
    const candidate = rows[row + offset];
    if (text === undefined || candidate === undefined) return false;
    return text === "" ? candidate.trim().length <= 1 : candidate.includes(text);
  };
  let best = { row: -1, score: 0 };
  rows.forEach((text, row) => {
    if (!holds(row, 0)) return;
    const neighbours = [-3, -2, -1, 1, 2, 3].filter((offset) => holds(row, offset)).length;
    const score = 1 + neighbours + (text === lines[index] ? 1 : 0);
    // An edit has its new text after its old.
    if (score >= best.score) best = { row, score };
  });
  return best.row;
}

/** On a narrow screen the panel is a sheet, which stays away until it is asked for. */
function summonWhy() {
  const panel = byId("why");
  const line = byId("source").querySelector('[aria-selected="true"]');
  if (!line) return;
  panel.classList.add("asked");
  if (getComputedStyle(panel).position !== "fixed") return;
  const covered = line.getBoundingClientRect().bottom + 40 - panel.getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered);
}

function hideWhy() {
  byId("why").classList.remove("asked");
}

function dismissWhy() {
  hideWhy();
  byId("source").focus({ preventScroll: true });
}
