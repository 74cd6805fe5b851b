"use strict";

// The scripts of this folder are joined into one, and share its scope. The types mirror model.go.

/**
 * @typedef {{asked: number[], plan: number, call: number, guessed?: boolean, reply: number, noReply?: string}} LineOrigin
 * A span with no commit is older than the range.
 * @typedef {{start: number, end: number, owner: "ai" | "human" | "unknown", commit: string,
 *   session: number, agent?: string, model?: string, grounds?: string, origin?: LineOrigin}} Span
 * @typedef {{path: string, ai: number, human: number, unknown: number,
 *   spans?: Span[], older?: Span[], lines?: string[], cut?: string}} SourceFile
 * @typedef {{kind: "prompt" | "instruction" | "reply" | "plan" | "lesson" | "interruption" | "call" | "result" | "error" | "gap",
 *   title?: string, text?: string, subagent?: string, time?: string, specs?: number[]}} Entry
 * A spec without a title belongs to a turn that was left out.
 * @typedef {{title: string, about: string, text?: string, image?: string}} Spec
 * @typedef {{id: string, entries?: Entry[], specs?: Spec[], absent?: string}} Session
 * @typedef {{id: string, subject: string, author: string, date: string}} Commit
 */

/** @type {{files: SourceFile[], sessions: Session[], commits: Commit[]}} */
const report = JSON.parse(byId("data").textContent ?? "");

const ownerNames = { ai: "AI", human: "Human", unknown: "Unknown" };
