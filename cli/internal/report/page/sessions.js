/** The elements of the entries of each session that has been opened. @type {Map<number, HTMLElement[]>} */
const conversations = new Map();

/** Renders a session at its first opening, since a report can hold many long ones. @param {number} index */
function fillSession(index) {
  const session = report.sessions[index];
  if (!session || conversations.has(index)) return;
  const entries = (session.entries ?? []).map((entry) => renderEntry(session, entry));
  const specs = (session.specs ?? []).map((spec) => unfolded(renderSpec(spec)));
  const body = element("div", "", element("p", "soft", session.absent), ...titled("Specs and images", specs), ...titled("Conversation", entries));
  conversations.set(index, entries);
  byId(`session-${index}`).append(body);
}

/** Opens a session, and moves to one of its entries. @param {number} index @param {number} at */
function showInSession(index, at) {
  fillSession(index);
  const session = unfolded(byId(`session-${index}`));
  const target = unfolded(conversations.get(index)?.[at] ?? session);
  session.querySelector(".marked")?.classList.remove("marked");
  target.classList.add("marked");
  target.scrollIntoView({ block: "center" });
  target.querySelector("summary")?.focus({ preventScroll: true });
}

function startSessions() {
  report.sessions.forEach((_, index) => byId(`session-${index}`).addEventListener("toggle", () => fillSession(index)));
}
