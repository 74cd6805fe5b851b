/** Fills the panel beside the source. @param {number} line @param {Span | undefined} span */
function explain(line, span) {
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
    ai: dotted(span.agent, span.model, session && `session ${session.id.slice(0, 13)}`),
    human: "No agent wrote this line, and it was committed where recording was on.",
    unknown: "This line is from before the recording, from a clone that did not record, or in doubt.",
  };
  panel.append(
    element("p", "", writer[span.owner]),
    element("p", "soft", dotted(span.commit.slice(0, 8), commit?.subject, commit?.author, commit?.date)),
    ...(span.owner === "ai" ? background(span, session) : []),
  );
}

/** What led to an AI line. @param {Span} span @param {Session | undefined} session */
function background({ origin: cause, session: index }, session) {
  if (!session) return [element("p", "cut", "Its session was left out to keep the report small.")];
  if (session.absent) return [element("p", "cut", session.absent)];
  const render = (/** @type {number[]} */ ...indexes) =>
    indexes.flatMap((at) => session.entries?.[at] ?? []).map((entry) => renderEntry(session, entry));
  const parts = [];
  if (cause) {
    const asked = render(cause.prompt, ...(cause.delegations ?? []));
    parts.push(...titled("What was asked", asked.length > 0 ? asked : [element("p", "cut", "The prompt is not in this report.")]));
    parts.push(...titled(cause.guessed ? "The call that probably wrote it" : "The call that wrote it", render(cause.call).map(unfolded)));
    parts.push(...titled("The answer", render(lastReply(session.entries ?? [], cause.prompt))));
  } else {
    parts.push(element("p", "cut", "The call that wrote this line is not in the stored conversation."));
  }
  const whole = button("Open the whole conversation", () => {
    byId("why").classList.remove("asked");
    showInSession(index, cause?.call ?? -1);
  });
  return [...parts, ...titled("Specs and images", (session.specs ?? []).map(renderSpec)), whole];
}

/** The index of the reply that ends a prompt's turn, or -1. @param {Entry[]} entries @param {number} prompt */
function lastReply(entries, prompt) {
  let reply = -1;
  for (let at = prompt + 1; prompt >= 0; at++) {
    const entry = entries[at];
    // A gap may hide the next prompt.
    if (!entry || entry.kind === "prompt" || entry.kind === "gap" || entry.subagent) break;
    if (entry.kind === "reply") reply = at;
  }
  return reply;
}

/** On a narrow screen the panel is a sheet, which stays away until it is asked for. */
function summonWhy() {
  const panel = byId("why");
  panel.classList.add("asked");
  const line = byId("source").querySelector('[aria-selected="true"]');
  if (!line || getComputedStyle(panel).position !== "fixed") return;
  const covered = line.getBoundingClientRect().bottom + 40 - panel.getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered);
}

function dismissWhy() {
  byId("why").classList.remove("asked");
  byId("source").focus({ preventScroll: true });
}
