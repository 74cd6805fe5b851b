#!/usr/bin/env python3
"""Reports Cline's sessions to Trace, through `trace-hook event`. See docs/events.md.

Keep this file in .cline/ and run it once with the argument `install`.
"""

import fcntl
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOOKS: list[str] = ["PreToolUse", "PostToolUse", "TaskComplete"]
SHIM: str = '#!/bin/sh\npython3 "$(dirname "$0")/../trace_cline.py" 2>/dev/null || true\n'
HARMLESS_TOOLS: list[str] = ["read_files", "search_codebase", "fetch_web_content", "skills", "spawn_agent", "ask_question", "submit_and_exit"]


def install() -> None:
    folder = Path(__file__).parent / "hooks"
    folder.mkdir(exist_ok=True)
    for hook in HOOKS:
        # Cline runs the files with both names, so yours can stay.
        names = [folder / f"{hook}.sh", folder / hook]
        free = [path for path in names if not path.exists() or path.read_bytes() == SHIM.encode()]
        if not free:
            sys.exit(f"{names[0]} and {names[1]} are both taken: join them into one, then try again")
        free[0].write_text(SHIM)
        free[0].chmod(0o755)


def describe(tool: Json) -> Json:
    """Turns one of Cline's calls into a neutral one."""
    name, args = tool["name"], tool["input"]
    call: Json = {"id": tool["id"], "tool": name}
    if name == "editor" and (args.get("old_text") or args.get("insert_line") is not None):
        return call | {"kind": "edit", "path": args["path"], "edits": [{"old": args.get("old_text") or "", "new": args["new_text"]}]}
    if name == "editor":
        return call | {"kind": "write", "path": args["path"], "content": args["new_text"]}
    commands = args.get("commands") if isinstance(args, dict) else None
    if name == "run_commands" and isinstance(commands, list) and all(isinstance(command, str) for command in commands):
        return call | {"kind": "shell", "command": "\n".join(commands)}
    return call | {"kind": "read" if name in HARMLESS_TOOLS else "other", "input": args}


def outcome(output: Any) -> Json:
    parts = [part if isinstance(part, dict) else {"result": part} for part in (output if isinstance(output, list) else [output])]
    return {
        "output": "\n".join(str(part.get("result") or part.get("error") or "") for part in parts),
        "failed": any(part.get("success") is False for part in parts),
    }


def said(message: Json) -> Json | None:
    """Returns the prompt or reply in one of Cline's stored messages."""
    text = "\n".join(block["text"] for block in message["content"] if block["type"] == "text")
    if message["role"] == "user":
        typed = re.sub(r"^<user_input[^>]*>|</user_input>$", "", text)
        return {"event": "prompt", "text": typed} if typed and not typed.startswith(("[SYSTEM]", "<hook_context")) else None
    event: Json = {
        "event": "reply",
        "text": text,
        "reasoning": "\n".join(block["thinking"] for block in message["content"] if block["type"] == "thinking"),
        "model": message.get("modelInfo", {}).get("id", ""),
    }
    if "metrics" in message:
        read, written = message["metrics"].get("cacheReadTokens", 0), message["metrics"].get("cacheWriteTokens", 0)
        fresh = max(0, message["metrics"]["inputTokens"] - read - written)
        event["usage"] = {"input": fresh, "output": message["metrics"]["outputTokens"], "cache_read": read, "cache_write": written}
    return event


def news(session: str, speaker: str) -> Iterator[Json]:
    """Yields what was said since the last hook. No hook carries it, so it comes from Cline's own file."""
    data = Path(os.environ.get("CLINE_DATA_DIR") or Path.home() / ".cline" / "data")
    transcript = data / "sessions" / session / f"{speaker}.messages.json"
    try:
        messages: list[Json] = json.loads(transcript.read_text())["messages"]
    except (OSError, ValueError):
        return  # It is not written yet, or just being rewritten. The next hook catches up.
    with open(transcript.with_suffix(".sent-to-trace"), "a+") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(0)
        sent = set(log.read().split())
        if not sent and messages:
            yield {"event": "session-start"}
        for message in messages:
            if message["id"] in sent:
                continue
            print(message["id"], file=log, flush=True)
            event = said(message)
            if event:
                yield event


def events(hook: Json, session: str, speaker: str) -> Iterator[Json]:
    yield from news(session, speaker)
    if hook["hookName"] == "tool_call":
        yield {"event": "tool-start", "call": describe(hook["tool_call"])}
    elif hook["hookName"] == "tool_result":
        yield {"event": "tool-end", "call": describe(hook["tool_result"]) | outcome(hook["tool_result"].get("output"))}
    elif hook["hookName"] == "agent_end":
        yield {"event": "turn-end"}


def report(hook: Json) -> Json:
    """Sends the events of one hook, and returns the answer for Cline."""
    session: str = hook["sessionContext"]["rootSessionId"]
    subagent: str = hook["agent_id"] if hook.get("parent_agent_id") else ""
    common: Json = {"version": 1, "agent": "cline", "session": session, "subagent": subagent, "cwd": os.getcwd()}
    context: list[str] = []
    for event in events(hook, session, subagent or session):
        ran = subprocess.run(["trace-hook", "event"], input=json.dumps(common | event), stdout=subprocess.PIPE, text=True, check=False)
        reply: Json = json.loads(ran.stdout or "{}")
        if "deny" in reply:
            return {"cancel": True, "errorMessage": reply["deny"]}
        if "context" in reply:
            context.append(reply["context"])
    return {"context": "\n\n".join(context)} if context else {}


if __name__ == "__main__":
    if sys.argv[1:] == ["install"]:
        install()
    else:
        print(json.dumps(report(json.load(sys.stdin))))
