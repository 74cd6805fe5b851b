import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { Held, guarded, report, settings, type Call, type Payload, type Reply } from "../tracecore/plugin/bridge.ts";

// The parts of Pi's extension API that are used here.
interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { id: string };
  ui: { notify(message: string, level: "info"): void };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): { parentSession?: string } | null;
    getEntries(): { type: string }[];
  };
}

interface ToolEvent {
  toolName: string;
  toolCallId: string;
  parentToolCallId?: string;
  input: { path?: unknown };
}

interface Events {
  session_start: { reason: string };
  input: { text: string; streamingBehavior?: string };
  before_agent_start: { prompt: string };
  tool_call: ToolEvent;
  tool_result: ToolEvent & { content: unknown[]; isError: boolean };
  session_before_compact: unknown;
  session_compact: unknown;
  agent_end: unknown;
  session_shutdown: { reason: string };
}

interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], ctx: Context) => Promise<unknown>): void;
}

// Any other tool may write, also one that an extension adds.
const READING_TOOLS: string[] = ["read", "grep", "find", "ls"];

function watched(event: ToolEvent): boolean {
  return settings.everyTool || !READING_TOOLS.includes(event.toolName) || String(event.input.path).endsWith("SKILL.md");
}

function callOf(event: ToolEvent): Call {
  return { id: event.toolCallId, tool: event.toolName, input: event.input };
}

function startReason(reason: string, ctx: Context): Payload["start"] {
  if (reason === "new") return "clear";
  if (ctx.sessionManager.getHeader()?.parentSession) return "fork";
  return ctx.sessionManager.getEntries().some((entry) => entry.type === "message") ? "resume" : "startup";
}

/** Pi tells its version only to extensions that import it, so this reads the package of the running program. */
function piVersion(): string | undefined {
  for (const program of [process.argv[1] ?? "", process.execPath]) {
    for (const up of [".", "..", "../.."]) {
      try {
        const path: string = join(dirname(realpathSync(program)), up, "package.json");
        const manifest: { name: string; version: string } = JSON.parse(readFileSync(path, "utf8"));
        if (manifest.name.endsWith("pi-coding-agent")) return manifest.version;
      } catch {
        continue;
      }
    }
  }
  return undefined;
}

export default function trace(pi: Pi): void {
  const agentVersion: string | undefined = piVersion();
  const held: Held = new Held();

  /** Reports one event. Context is held for the call, or else for the session. */
  async function send(ctx: Context, fields: Omit<Payload, "session" | "home">): Promise<Reply> {
    const session: string = ctx.sessionManager.getSessionId();
    const transcript: string | undefined = ctx.sessionManager.getSessionFile();
    const reply: Reply = await report({ session, transcript, home: ctx.cwd, model: ctx.model?.id, agentVersion, ...fields });
    if (!reply.deny) held.add(fields.call?.id ?? session, reply.context);
    if (reply.notice && ctx.hasUI) ctx.ui.notify(reply.notice, "info");
    else if (reply.notice) process.stderr.write(reply.notice + "\n");
    return reply;
  }

  function on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], ctx: Context) => Promise<unknown>): void {
    pi.on(name, guarded(handler));
  }

  on("session_start", async (event, ctx) => {
    if (event.reason !== "reload") await send(ctx, { event: "session-start", start: startReason(event.reason, ctx) });
  });

  // A prompt typed while the model works gets no before_agent_start.
  on("input", async (event, ctx) => {
    if (event.streamingBehavior) await send(ctx, { event: "prompt", prompt: event.text });
  });

  on("before_agent_start", async (event, ctx) => {
    await send(ctx, { event: "prompt", prompt: event.prompt });
    const content: string = held.take(ctx.sessionManager.getSessionId());
    return content ? { message: { customType: "trace", content, display: false } } : undefined;
  });

  on("tool_call", async (event, ctx) => {
    if (!watched(event)) return undefined;
    const reply: Reply = await send(ctx, { event: "before-tool", call: callOf(event) });
    return reply.deny ? { block: true, reason: reply.deny } : undefined;
  });

  on("tool_result", async (event, ctx) => {
    if (watched(event)) await send(ctx, { event: "after-tool", call: { ...callOf(event), failed: event.isError } });
    if (event.parentToolCallId) {
      // This result goes to a script, and only its caller's goes to the model.
      held.add(event.parentToolCallId, held.take(event.toolCallId));
      return undefined;
    }
    const text: string = held.take(ctx.sessionManager.getSessionId(), event.toolCallId);
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });

  on("session_before_compact", async (_, ctx) => {
    await send(ctx, { event: "before-compact" });
  });

  on("session_compact", async (_, ctx) => {
    await send(ctx, { event: "session-start", start: "compact" });
  });

  on("agent_end", async (_, ctx) => {
    await send(ctx, { event: "turn-end" });
  });

  on("session_shutdown", async (event, ctx) => {
    if (event.reason !== "reload") await send(ctx, { event: "session-end" });
  });
}
