/** The elements of the entries of each session that has been opened. @type {Map<number, HTMLElement[]>} */
const conversations = new Map();

/** Renders a session at its first opening, since a report can hold many long ones. @param {number} index */
function fillSession(index) {
  const session = report.sessions[index];
  if (!session || conversations.has(index)) return;
  const entries = (session.entries ?? []).map((entry) => renderEntry(session, entry));
  const specs = renderSpecs(session).map(unfolded);
  const body = element("div", "", element("p", "soft", session.absent), ...titled("Specs and images", specs), ...titled("Conversation", entries));
  conversations.set(index, entries);
  byId(`session-${index}`).append(body);
}

/**
 * Opens a session, and marks one of its entries. Returns what to look at.
 * @param {number} index @param {number} at or -1 for the session itself
 * @param {string | undefined} from the address of the line that led here
 */
function showInSession(index, at, from) {
  fillSession(index);
  const session = unfolded(byId(`session-${index}`));
  const entry = conversations.get(index)?.[at];
  const target = entry ?? byId(`session-${index}-title`);
  if (entry) {
    unfolded(entry).classList.add("marked");
    entry.id = `${session.id}-${at}`;
    entry.tabIndex = -1;
  }
  if (from) {
    const back = link("back", `← Back to ${decoded(from.slice(1))}`, from);
    if (entry) entry.before(back);
    else target.after(back);
  }
  return target;
}

function unmarkSessions() {
  document.querySelector(".marked")?.classList.remove("marked");
  document.getElementById("back")?.remove();
}

function startSessions() {
  report.sessions.forEach((_, index) => {
    const session = /** @type {HTMLDetailsElement} */ (byId(`session-${index}`));
    session.addEventListener("toggle", () => fillSession(index));
    byId(`session-${index}-title`).addEventListener("click", () => visit(session.open ? "#sessions" : sessionAddress(index, -1)));
  });
  byId("sessions").addEventListener("keydown", ({ key }) => {
    if (key === "Escape") document.getElementById("back")?.click();
  });
}
