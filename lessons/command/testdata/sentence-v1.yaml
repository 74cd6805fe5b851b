version: 1
id: 01MAVWKJ1E2CMHZKXJ21RN0P9M
slug: use-pnpm-not-npm-f89d
type: guard
status: active
summary: use pnpm, not npm
problem: A person set this rule for `npm`.
solution: use pnpm, not npm
toolNames: [Bash]
commandPatterns:
  - (?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*npm(?:$|[\s;&|)])
commandMatchTarget: executable
priority: 5
confidence: 0.8
source: sentence
contentHash: sha256:b0ff013cf59b14676bcdab4eb728d1efb8aaf7a6dc8a8d7a302275f12bbac95a
createdAt: 2026-12-27T13:56:24.238484473Z
updatedAt: 2026-12-27T13:56:24.238484473Z
