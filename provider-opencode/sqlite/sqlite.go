// Package sqlite lets the provider read the sessions in the database of
// OpenCode or a fork. Import it for that effect; without it, listing them fails.
//
// It is apart because it is large, and a hook gets its messages from the plugin.
package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/trace/trace/provider-opencode/internal/store"
)

func init() { store.Open = open }

type database struct{ *sqlite3.Conn }

func open(ctx context.Context, path string) (store.Database, error) {
	connection, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, err
	}
	connection.SetInterrupt(ctx)
	// The agent may be writing. One transaction sees a session as it was at one moment.
	err = errors.Join(connection.BusyTimeout(5*time.Second), connection.Exec("BEGIN"))
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	return database{connection}, nil
}

func (d database) Each(query string, visit func([]string), arguments ...string) error {
	statement, _, err := d.Prepare(query)
	if err != nil {
		return err
	}
	defer statement.Close()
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
	return statement.Err()
}
