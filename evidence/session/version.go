package session

import "context"

// IDs returns the sorted ids of all sessions, without reading any.
func (r *Reader) IDs(ctx context.Context) []string { return r.ids(ctx) }

// Version changes whenever a session may have, and is cheap. It is "" for a session that no store holds.
func (r *Reader) Version(ctx context.Context, id string) string {
	for place := range r.holders(ctx, id) {
		return id + "\n" + place.fingerprint()
	}
	return ""
}
