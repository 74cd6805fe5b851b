import { spawn } from "node:child_process";

export interface Settings {
  command: string[];
  /** Report every tool, not only those that can write or load a skill. */
  everyTool: boolean;
  /** This copy belongs to one `trace run`. */
  oneRun: boolean;
}

export const settings: Settings = { command: [], everyTool: false, oneRun: false };

export interface Call {
  id: string;
  tool: string;
  input: unknown;
  failed?: boolean;
  background?: boolean;
  durationMs?: number;
  skillDir?: string;
}

export interface Payload {
  event:
    | "session-start"
    | "prompt"
    | "before-tool"
    | "after-tool"
    | "subagent-start"
    | "subagent-end"
    | "before-compact"
    | "turn-end"
    | "session-end"
    | "update";
  session: string;
  subagent?: string;
  home: string;
  transcript?: string;
  model?: string;
  agentVersion?: string;
  start?: "startup" | "resume" | "fork" | "clear" | "compact";
  prompt?: string;
  finished?: string[];
  call?: Call;
  keep?: unknown[];
}

export interface Reply {
  /** The hook ran to its end. */
  delivered: boolean;
  notice?: string;
  context?: string;
  deny?: string;
}

const PAYLOAD_VERSION: number = 1;
const TIME_LIMIT_MS: number = 30_000;

// The copies of a project and of `trace run` share one process, and only one may report.
const ONE_RUN: symbol = Symbol.for("trace.one-run");
const shared = globalThis as Record<symbol, boolean | undefined>;
if (settings.oneRun) shared[ONE_RUN] = true;

/** Wraps a handler so that it never throws: an exception would fail the agent's tool call. */
export function guarded<Args extends unknown[], Result>(
  handler: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args: Args): Promise<Result | undefined> => {
    if (shared[ONE_RUN] && !settings.oneRun) return undefined;
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

/** Runs the hook. A missing, slow or broken hook gives an empty reply. */
export function report(payload: Payload): Promise<Reply> {
  return new Promise<Reply>((resolve) => {
    const [program = "", ...args] = settings.command;
    const input: string = JSON.stringify({ version: PAYLOAD_VERSION, ...payload });
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const output: Buffer[] = [];
    const finish = (reply: Reply): void => {
      clearTimeout(timer);
      resolve(reply);
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      finish({ delivered: false });
    }, TIME_LIMIT_MS);
    child.on("error", () => finish({ delivered: false }));
    child.on("close", (code: number | null) => finish(code === 0 ? parseReply(output) : { delivered: false }));
    child.stdout.on("data", (chunk: Buffer) => output.push(chunk));
    child.stdin.on("error", () => {}); // The hook may exit without reading.
    child.stdin.end(input);
  }).catch((): Reply => ({ delivered: false }));
}

function parseReply(output: Buffer[]): Reply {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  try {
    const reply: Record<string, unknown> = JSON.parse(Buffer.concat(output).toString("utf8"));
    return { delivered: true, notice: text(reply.notice), context: text(reply.context), deny: text(reply.deny) };
  } catch {
    return { delivered: true };
  }
}

/** Text that waits for the next moment at which the agent accepts it. */
export class Held {
  private texts: Map<string, string[]> = new Map();

  add(key: string, text: string | undefined): void {
    if (text) this.texts.set(key, [...(this.texts.get(key) ?? []), text]);
  }

  take(...keys: string[]): string {
    const texts: string[] = keys.flatMap((key: string) => this.texts.get(key) ?? []);
    for (const key of keys) this.texts.delete(key);
    return texts.join("\n\n");
  }
}
