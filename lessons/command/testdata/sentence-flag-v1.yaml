version: 1
id: 01MAVWKJ1ZKSAGJ79CY0WG2R23
slug: never-run-git-push---force-aba3
type: guard
status: active
summary: never run git push --force
problem: A person set this rule for `git push --force`.
solution: never run git push --force
toolNames: [Bash]
commandPatterns:
  - \bgit\s+push\b(?:\s[^;&|\n]*)?\s--force(?:$|[\s=;&|)])
commandMatchTarget: executable
priority: 5
confidence: 0.8
source: sentence
contentHash: sha256:c25509a967b7cc60afa722a049772392dc36f283712d02fec3313b9bad3cb14a
createdAt: 2026-12-27T13:56:24.255917113Z
updatedAt: 2026-12-27T13:56:24.255917113Z
