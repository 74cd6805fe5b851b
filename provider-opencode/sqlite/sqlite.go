// Package sqlite lets the provider read the sessions in the database of
// OpenCode or a fork. Import it for that effect; without it, listing them fails.
//
// It is apart because it is large, and a hook gets its messages from the plugin.
package sqlite

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/trace/trace/provider-opencode/internal/store"
)

func init() { store.Open = open }

// database is a connection in one transaction.
type database struct {
	connection *sqlite3.Conn
	place      place
	statements map[string]*sqlite3.Stmt // by query
}

func open(ctx context.Context, path string) (store.Database, error) {
	at := place{ctx.Done(), path}
	d := idle.take(at)
	if d == nil {
		connection, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
		if err != nil {
			return nil, err
		}
		connection.SetInterrupt(ctx)
		d = &database{connection: connection, place: at, statements: map[string]*sqlite3.Stmt{}}
		context.AfterFunc(ctx, func() { idle.drain(at) })
	}
	// The agent may be writing. One transaction sees a session as it was at one moment.
	err := errors.Join(d.connection.BusyTimeout(5*time.Second), d.connection.Exec("BEGIN"))
	if err != nil {
		return nil, errors.Join(err, d.disconnect())
	}
	return d, nil
}

// Close ends the transaction, and keeps the connection for the next.
func (d *database) Close() error {
	err := d.connection.Exec("ROLLBACK")
	if err == nil && idle.put(d) {
		return nil
	}
	return d.disconnect()
}

func (d *database) disconnect() error {
	for _, statement := range d.statements {
		_ = statement.Close() // It only repeats the error of its last step.
	}
	return d.connection.Close()
}

func (d *database) prepare(query string) (*sqlite3.Stmt, error) {
	if statement := d.statements[query]; statement != nil {
		return statement, nil
	}
	statement, _, err := d.connection.Prepare(query)
	if err == nil {
		d.statements[query] = statement
	}
	return statement, err
}

func (d *database) Each(query string, visit func([]string), arguments ...string) error {
	statement, err := d.prepare(query)
	if err != nil {
		return err
	}
	for n, argument := range arguments {
		if err := statement.BindText(n+1, argument); err != nil {
			return err
		}
	}
	columns := make([]string, statement.ColumnCount())
	for statement.Step() {
		for n := range columns {
			columns[n] = statement.ColumnText(n)
		}
		visit(columns)
	}
	return cmp.Or(statement.Err(), statement.Reset())
}
