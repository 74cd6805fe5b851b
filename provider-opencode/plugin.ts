import { createHash } from "node:crypto";
import { Held, guarded, report, settings, type Call, type Payload, type Reply } from "../tracecore/plugin/bridge.ts";

interface SessionInfo {
  parentID?: string;
  version?: string;
  fork?: unknown;
  model?: { id?: string };
  tokens?: { output?: number };
}

interface MessageHead {
  id: string;
  time?: { completed?: number };
}

/** OpenCode 1 keeps the head under `info`, and OpenCode 2 at the top. */
type Message = MessageHead | { info: MessageHead };

/** What differs between the two versions. */
interface Host {
  directory: string;
  version?: string;
  info(session: string): Promise<SessionInfo | undefined>;
  /** The newest messages, or all when there is no limit. */
  messages(session: string, limit?: number): Promise<Message[]>;
  notify(session: string, text: string): Promise<unknown>;
}

interface Session {
  id: string;
  root: string;
  model?: string;
  titleModel?: string;
  version?: string;
  /** A turn has begun since the conversation was last handed over whole. */
  busy: boolean;
  /** Digests of what was handed over, by message id. */
  sent: Map<string, string>;
  handover: Promise<unknown>;
}

interface OpenCall {
  session: Session;
  call: Call;
  /** When the person allowed it, if they were asked. */
  allowedAt?: number;
}

type Fields = Omit<Payload, "session" | "home">;
type Outcome = Pick<Call, "failed" | "background" | "skillDir">;

const SHELL_TOOLS: string[] = ["bash", "shell"];
/** Any other tool may write, such as that of an MCP server, or loads a skill. */
const HARMLESS_TOOLS: string[] = [
  "read", "glob", "list", "grep", "task", "subagent", "webfetch", "websearch", "todowrite",
  "todoread", "question", "lsp", "codesearch", "invalid", "batch", "plan_enter", "plan_exit",
];
const KEPT_VERSION: number = 1;
const SETTLED: string = "settled";
const RECENT_MESSAGES: number = 16;
const BATCH_BYTES: number = 4 << 20;
/** An answer to a permission request may reach us after the command has begun. */
const ANSWER_DELAY_MS: number = 500;

function headOf(message: Message): MessageHead {
  return "info" in message ? message.info : message;
}

function keptRecord(session: Session, fields: object): object {
  return { version: KEPT_VERSION, timestamp: new Date().toISOString(), session: session.id, ...fields };
}

/** Follows the sessions of one project and reports them to the hook. */
class Recorder {
  private host: Host;
  private sessions: Map<string, Promise<Session>> = new Map();
  private calls: Map<string, OpenCall> = new Map();
  private questions: Map<string, string> = new Map();
  private held: Held = new Held();

  constructor(host: Host) {
    this.host = host;
  }

  knows(id: string): boolean {
    return this.sessions.has(id);
  }

  /** Neither version announces every session, so one starts at its first hook. */
  session(id: string, model?: string): Promise<Session> {
    const session: Promise<Session> = this.sessions.get(id) ?? this.start(id, model);
    this.sessions.set(id, session);
    return session;
  }

  private async start(id: string, model?: string): Promise<Session> {
    const info: SessionInfo = (await guarded(() => this.host.info(id))()) ?? {};
    const root: string = info.parentID ? (await this.session(info.parentID)).root : id;
    const version: string | undefined = this.host.version ?? info.version;
    const session: Session = { id, root, version, model: model ?? info.model?.id, busy: false, sent: new Map(), handover: Promise.resolve() };
    const start: Payload["start"] = info.fork ? "fork" : info.tokens?.output ? "resume" : "startup";
    await this.send(session, root === id ? { event: "session-start", start } : { event: "subagent-start" });
    return session;
  }

  /** Reports one event. Context is held for the call, or else for the session. */
  async send(session: Session, fields: Fields): Promise<Reply> {
    const subagent: string | undefined = session.id === session.root ? undefined : session.id;
    const { root, model, version } = session;
    const reply: Reply = await report({ session: root, subagent, home: this.host.directory, model, agentVersion: version, ...fields });
    if (!reply.deny) this.held.add(session.id + (fields.call?.id ?? ""), reply.context);
    if (reply.notice) await guarded(() => this.host.notify(root, reply.notice ?? ""))();
    return reply;
  }

  /** Returns the context for the model. */
  async prompt(id: string, prompt: string, model?: string): Promise<string> {
    const session: Session = await this.session(id, model);
    session.model = model ?? session.model;
    session.busy = true;
    const keep: object[] = [keptRecord(session, { busy: true })];
    // A subagent's prompt was written by a model.
    await this.send(session, id === session.root ? { event: "prompt", prompt, keep } : { event: "update", keep });
    return this.held.take(id);
  }

  /** Returns the reason for refusing the call, if there is one. */
  async before(id: string, call: Call): Promise<string | undefined> {
    const session: Session = await this.session(id);
    session.busy = true;
    if (!settings.everyTool && HARMLESS_TOOLS.includes(call.tool)) return undefined;
    // The command may be a push, which needs the conversation so far.
    if (SHELL_TOOLS.includes(call.tool)) await this.handOverFamily(session.root);
    const reply: Reply = await this.send(session, { event: "before-tool", call });
    if (!reply.deny) this.calls.set(id + call.id, { session, call });
    return reply.deny;
  }

  /** Closes a call, and returns the context for the model. That of a failed call waits for the next chance. */
  async after(id: string, callID: string, outcome: Outcome): Promise<string> {
    const open: OpenCall | undefined = this.calls.get(id + callID);
    this.calls.delete(id + callID);
    // A shell call fails only when it was refused or stopped. What changed while it waited is not its work.
    if (open && !(outcome.failed && SHELL_TOOLS.includes(open.call.tool))) {
      const durationMs: number | undefined = open.allowedAt && Date.now() - open.allowedAt + ANSWER_DELAY_MS;
      await this.send(open.session, { event: "after-tool", call: { ...open.call, ...outcome, durationMs } });
    }
    if (!outcome.failed) return this.held.take(id, id + callID);
    this.held.add(id, this.held.take(id + callID));
    return "";
  }

  asked(question: string, id: string, callID: string | undefined): void {
    if (this.calls.has(id + callID)) this.questions.set(question, id + callID);
  }

  answered(question: string, answer: string): void {
    const key: string = this.questions.get(question) ?? "";
    const open: OpenCall | undefined = this.calls.get(key);
    this.questions.delete(question);
    if (answer === "reject") this.calls.delete(key);
    else if (open) open.allowedAt = Date.now();
  }

  /** Names the session and call to the git hooks that a command triggers. */
  markShell(env: Record<string, string | undefined>, matches: (call: Call) => boolean): void {
    const open: OpenCall[] = [...this.calls.values()].filter(({ call }) => matches(call));
    if (open.length !== 1 || !open[0]) return;
    env.TRACE_OPENCODE_SESSION = open[0].session.root;
    env.TRACE_OPENCODE_CALL = open[0].call.id;
  }

  async beforeCompact(id: string): Promise<void> {
    const session: Session = await this.session(id);
    await this.handOver(session); // OpenCode 2 stops showing us these messages.
    await this.send(session, { event: "before-compact" });
  }

  async compacted(id: string): Promise<void> {
    const session: Session = await this.session(id);
    await this.send(session, id === session.root ? { event: "session-start", start: "compact" } : { event: "subagent-start" });
    await this.handOver(session);
  }

  async idle(id: string): Promise<void> {
    const session: Session = await this.session(id);
    const wasBusy: boolean = session.busy;
    session.busy = false;
    await this.handOver(session);
    if (wasBusy) await this.send(session, { event: id === session.root ? "turn-end" : "subagent-end" });
  }

  async close(): Promise<void> {
    const sessions: Session[] = await Promise.all(this.sessions.values());
    await Promise.all(sessions.map((session: Session) => (session.busy ? this.idle(session.id) : session.handover)));
    for (const session of sessions) {
      if (session.id === session.root) await this.send(session, { event: "session-end" });
    }
  }

  private async handOverFamily(root: string): Promise<void> {
    const sessions: Session[] = await Promise.all(this.sessions.values());
    await Promise.all(sessions.filter((s: Session) => s.root === root && s.busy).map((s: Session) => this.handOver(s)));
  }

  /** One handover follows the other, so that a newer copy of a message is always the later one. */
  private handOver(session: Session): Promise<unknown> {
    session.handover = session.handover.then(guarded(() => this.sendChanges(session)));
    return session.handover;
  }

  private async sendChanges(session: Session): Promise<void> {
    const busy: boolean = session.busy;
    const settled = (message: Message): boolean => session.sent.get(headOf(message).id) === SETTLED;
    let messages: Message[] = await this.host.messages(session.id, RECENT_MESSAGES);
    if (messages.length === RECENT_MESSAGES && !messages.some(settled)) messages = await this.host.messages(session.id);
    const info: SessionInfo | undefined = await this.host.info(session.id);

    let batch: { record: object; id: string; digest: string }[] = [];
    let size: number = 0;
    const flush = async (...more: object[]): Promise<void> => {
      const reply: Reply = await this.send(session, { event: "update", keep: [...batch.map((item) => item.record), ...more] });
      if (!reply.delivered) throw new Error("the next handover tries again");
      for (const { id, digest } of batch) session.sent.set(id, digest);
      [batch, size] = [[], 0];
    };
    for (const message of messages.filter((message: Message) => !settled(message))) {
      const { id, time } = headOf(message);
      const text: string = JSON.stringify(message);
      const digest: string = time?.completed ? SETTLED : createHash("sha256").update(text).digest("hex");
      if (session.sent.get(id) === digest) continue;
      if (size > 0 && size + text.length > BATCH_BYTES) await flush();
      batch.push({ record: keptRecord(session, { message }), id, digest });
      size += text.length;
    }
    await flush(keptRecord(session, { busy, titleModel: session.titleModel, info }));
  }
}

// OpenCode 1: the parts of its plugin API that are used here.

interface Client1 {
  session: {
    get(request: { path: { id: string } }): Promise<{ data?: SessionInfo }>;
    messages(request: { path: { id: string }; query: { limit?: number } }): Promise<{ data?: Message[] }>;
  };
  tui: { showToast(request: { body: { message: string; variant: "info"; duration: number } }): Promise<unknown> };
}

interface Part1 {
  id: string;
  type: string;
  sessionID: string;
  messageID: string;
  text?: string;
  synthetic?: boolean;
  callID?: string;
  state?: { status: string };
}

interface Prompt1 {
  message: { id: string; model?: { modelID?: string } };
  parts: Part1[];
}

interface Tool1 {
  tool: string;
  sessionID: string;
  callID: string;
}

interface Event1 {
  type: string;
  properties: { sessionID: string; id: string; requestID: string; reply: string; tool?: { callID: string }; part?: Part1 };
}

/** A toast is lost while the interface changes from its first screen to the session. */
const TOAST_DELAY_MS: number = 1_000;

function host1(client: Client1, directory: string): Host {
  const toast = guarded((message: string) => client.tui.showToast({ body: { message, variant: "info", duration: 10_000 } }));
  return {
    directory,
    info: async (id: string) => (await client.session.get({ path: { id } })).data,
    messages: async (id: string, limit?: number) => {
      const { data } = await client.session.messages({ path: { id }, query: { limit } });
      if (!data) throw new Error("the messages are not available");
      return data;
    },
    notify: async (_: string, text: string) => {
      if (process.argv.includes("run")) process.stderr.write(text + "\n");
      else setTimeout(toast, TOAST_DELAY_MS, text).unref();
    },
  };
}

async function event1(recorder: Recorder, { type, properties }: Event1): Promise<void> {
  const { part, sessionID } = properties;
  if (type === "message.part.updated" && part?.callID && part.state?.status === "error") {
    await recorder.after(part.sessionID, part.callID, { failed: true }); // A failed tool gets no after hook.
  }
  if (!recorder.knows(sessionID)) return;
  if (type === "permission.asked") recorder.asked(properties.id, sessionID, properties.tool?.callID);
  if (type === "permission.replied") recorder.answered(properties.requestID, properties.reply);
  if (type === "session.compacted") await recorder.compacted(sessionID);
  if (type === "session.idle") await recorder.idle(sessionID);
}

async function server({ client, directory }: { client: Client1; directory: string }): Promise<object> {
  const recorder: Recorder = new Recorder(host1(client, directory));
  const before = guarded((tool: Tool1, output: { args: unknown }) =>
    recorder.before(tool.sessionID, { id: tool.callID, tool: tool.tool, input: output.args }),
  );
  return {
    event: guarded(({ event }: { event: Event1 }) => event1(recorder, event)),
    "chat.message": guarded(async ({ sessionID }: { sessionID: string }, { message, parts }: Prompt1) => {
      const typed: string[] = parts.filter((part: Part1) => part.type === "text" && !part.synthetic).map((part: Part1) => part.text ?? "");
      const text: string = await recorder.prompt(sessionID, typed.join("\n"), message.model?.modelID);
      // Parts are sorted by id.
      const id: string = (parts.at(-1)?.id ?? message.id.replace("msg_", "prt_")) + "t";
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    "tool.execute.before": async (tool: Tool1, output: { args: unknown }): Promise<void> => {
      const refusal: string | undefined = await before(tool, output);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": guarded(async (tool: Tool1, result?: { output?: string; content?: unknown[]; metadata?: { dir?: string } }) => {
      const skillDir: string | undefined = tool.tool === "skill" ? result?.metadata?.dir : undefined;
      const text: string = await recorder.after(tool.sessionID, tool.callID, { skillDir });
      if (text && typeof result?.output === "string") result.output += "\n\n" + text;
      else if (text) result?.content?.push({ type: "text", text }); // An MCP tool's result.
    }),
    "shell.env": guarded(({ callID }: { callID?: string }, { env }: { env: Record<string, string> }) =>
      recorder.markShell(env, (call: Call) => call.id === callID),
    ),
    "experimental.session.compacting": guarded(({ sessionID }: { sessionID: string }) => recorder.beforeCompact(sessionID)),
    dispose: guarded(() => recorder.close()),
  };
}

// OpenCode 2: the parts of its plugin API that are used here.

interface Tool2 {
  tool: string;
  sessionID: string;
  id: string;
  input: unknown;
  status?: string;
  result?: { content?: string | unknown[]; output?: { directory?: string }; metadata?: { status?: string; shellID?: string } };
}

interface Request2 {
  sessionID: string;
  prompt?: { text: string };
  model?: { id: string };
}

interface Event2 {
  type: string;
  data: { sessionID: string; id: string; requestID: string; reply: string; source?: { id?: string } };
}

interface Hooks2<Input> {
  hook(name: string, handler: (input: Input) => Promise<unknown>): Promise<unknown>;
}

interface Context2 {
  app: { version: string };
  location: { directory: string };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<Event2> };
  shell: Hooks2<{ command: string; env: Record<string, string | undefined> }>;
  tool?: Hooks2<Tool2>;
  session: Hooks2<Request2> & {
    get(request: { sessionID: string }): Promise<SessionInfo>;
    context(request: { sessionID: string }): Promise<Message[]>;
    synthetic(request: { sessionID: string; text: string; description?: string; resume: false }): Promise<unknown>;
  };
}

function host2(ctx: Context2): Host {
  return {
    directory: ctx.location.directory,
    version: ctx.app.version,
    info: (sessionID: string) => ctx.session.get({ sessionID }),
    messages: (sessionID: string) => ctx.session.context({ sessionID }),
    // Only the description shows in the interface, and only the text reaches the model.
    notify: (sessionID: string, description: string) =>
      ctx.session.synthetic({ sessionID, description, text: `The user was shown this note: ${description}`, resume: false }),
  };
}

async function event2(recorder: Recorder, background: Map<string, Tool2>, { type, data }: Event2): Promise<void> {
  const shell: Tool2 | undefined = type === "shell.exited" ? background.get(data.id) : undefined;
  if (shell) {
    background.delete(data.id);
    await recorder.send(await recorder.session(shell.sessionID), { event: "update", finished: [shell.id] });
  }
  // The stream also carries the sessions of other projects. Hooks, which make a session known, do not.
  if (!recorder.knows(data.sessionID)) return;
  if (type === "permission.asked") recorder.asked(data.id, data.sessionID, data.source?.id);
  if (type === "permission.replied") recorder.answered(data.requestID, data.reply);
  if (type === "session.compaction.ended") await recorder.compacted(data.sessionID);
  if (type === "session.execution.failed" || type === "session.execution.interrupted") await recorder.idle(data.sessionID);
}

async function afterTool2(recorder: Recorder, background: Map<string, Tool2>, tool: Tool2): Promise<void> {
  const { result } = tool;
  const running: boolean = tool.tool === "shell" && result?.metadata?.status === "running";
  if (running && result?.metadata?.shellID) background.set(result.metadata.shellID, tool);
  const skillDir: string | undefined = tool.tool === "skill" ? result?.output?.directory : undefined;
  const text: string = await recorder.after(tool.sessionID, tool.id, { failed: tool.status === "error", background: running, skillDir });
  if (!text || !result) return;
  const shown: string | unknown[] = result.content ?? JSON.stringify(result.output ?? "");
  const content: unknown[] = typeof shown === "string" ? [{ type: "text", text: shown }] : shown;
  tool.result = { ...result, content: [...content, { type: "text", text }] };
}

async function setup(ctx: Context2): Promise<(() => Promise<void>) | undefined> {
  if (!ctx.tool) return undefined; // OpenCode 1 calls this too.
  const recorder: Recorder = new Recorder(host2(ctx));
  const background: Map<string, Tool2> = new Map();
  const onSession = (name: string, handler: (request: Request2) => Promise<void>): Promise<unknown> => ctx.session.hook(name, guarded(handler));

  const before = guarded(({ sessionID, id, tool, input }: Tool2) => recorder.before(sessionID, { id, tool, input }));
  await ctx.tool.hook("execute.before", async (tool: Tool2) => {
    const refusal: string | undefined = await before(tool);
    if (refusal) throw new Error(refusal);
  });
  await ctx.tool.hook("execute.after", guarded((tool: Tool2) => afterTool2(recorder, background, tool)));
  await ctx.shell.hook("create.before", guarded(({ command, env }) =>
    recorder.markShell(env, (call: Call) => (call.input as { command?: string } | undefined)?.command === command),
  ));
  await onSession("prompt", async ({ sessionID, prompt }: Request2) => {
    const text: string = await recorder.prompt(sessionID, prompt?.text ?? "");
    if (text) await ctx.session.synthetic({ sessionID, text, resume: false });
  });
  await onSession("context", async ({ sessionID, model }: Request2) => {
    // The end of a background command starts a turn with no prompt.
    Object.assign(await recorder.session(sessionID), { model: model?.id, busy: true });
  });
  await onSession("title", async ({ sessionID, model }: Request2) => {
    (await recorder.session(sessionID)).titleModel = model?.id;
  });
  await onSession("compaction", ({ sessionID }: Request2) => recorder.beforeCompact(sessionID));
  await onSession("experimental.idle", ({ sessionID }: Request2) => recorder.idle(sessionID));

  const stop: AbortController = new AbortController();
  const onEvent = guarded((event: Event2) => event2(recorder, background, event));
  void guarded(async () => {
    for await (const event of ctx.event.subscribe({ signal: stop.signal })) void onEvent(event);
  })();
  return async (): Promise<void> => {
    stop.abort();
    await guarded(() => recorder.close())();
  };
}

// OpenCode 2 loads one plugin of each id.
const ID: string = settings.command.includes("--global") ? "trace-global" : settings.oneRun ? "trace-run" : "trace";
export default { id: ID, server, setup: guarded(setup) };
