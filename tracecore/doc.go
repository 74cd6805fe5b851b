// Package tracecore is the vocabulary that the other Trace modules share.
//
// To support a new agent, implement agent.Provider. To read or write the pipe
// between the tools, use package stream. To find a repository's configuration
// and private state, call workspace.Open. Package git is the only place that
// starts git.
//
// Nothing here reads the process's environment, working directory or clock:
// callers pass them in, starting with [Env].
package tracecore
