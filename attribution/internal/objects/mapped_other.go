//go:build !unix

package objects

// mapFile leaves packs to git: Windows cannot delete a mapped file, so an editor's server would stand in the way of git gc.
func mapFile(string) []byte { return nil }

func unmap([]byte) {}
