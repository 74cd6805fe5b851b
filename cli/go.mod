module github.com/trace/trace/cli

go 1.26.0

require github.com/trace/trace/tracecore v0.1.0

replace github.com/trace/trace/tracecore => ../tracecore

require github.com/trace/trace/attribution v0.1.0

replace github.com/trace/trace/attribution => ../attribution

require github.com/trace/trace/evidence v0.1.0

replace github.com/trace/trace/evidence => ../evidence

require github.com/trace/trace/redact v0.1.0

replace github.com/trace/trace/redact => ../redact

require github.com/trace/trace/lessons v0.1.0

replace github.com/trace/trace/lessons => ../lessons

require github.com/trace/trace/provider-claude v0.1.0

replace github.com/trace/trace/provider-claude => ../provider-claude

require github.com/trace/trace/provider-codex v0.1.0

replace github.com/trace/trace/provider-codex => ../provider-codex

require github.com/trace/trace/provider-cursor v0.1.0

replace github.com/trace/trace/provider-cursor => ../provider-cursor

require github.com/trace/trace/provider-gemini v0.1.0

replace github.com/trace/trace/provider-gemini => ../provider-gemini

require github.com/trace/trace/provider-opencode v0.1.0

replace github.com/trace/trace/provider-opencode => ../provider-opencode

require github.com/trace/trace/provider-pi v0.1.0

replace github.com/trace/trace/provider-pi => ../provider-pi
