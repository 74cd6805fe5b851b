// Package store holds the way into OpenCode's database, where a program has linked one.
package store

import "context"

// Database is an SQLite file that is open for reading. It serves one goroutine.
type Database interface {
	// Each visits the rows of a query. Every column comes as text, and NULL as "".
	Each(query string, visit func(columns []string), arguments ...string) error
	Close() error
}

// Open is nil unless package sqlite is imported.
var Open func(ctx context.Context, path string) (Database, error)
