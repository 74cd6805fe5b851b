version: 1
type: guard
summary: Never force a push to a shared branch
problem: "{command} can erase the commits of other people"
solution: Use git push --force-with-lease, which stops when the remote has moved on.
toolNames: [Bash]
commandPatterns:
  - git push.* --force(\s|$)
commandMatchTarget: shell
