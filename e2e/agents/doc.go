// Package agents runs real coding agents against a scripted model, and checks
// the feature table of docs/agents.md against what they leave behind. The
// tests that start an agent need the build tag "agents": run make test-agents.
package agents
