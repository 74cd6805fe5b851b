package journal

import (
	"errors"
	"io/fs"
	"os"
)

// Forget deletes the contents that only the chosen facts name. The facts stay: they hold no text.
func (j Journal) Forget(chosen func(Fact) bool) error {
	facts, _, _, err := j.Read(nil)
	if err != nil {
		return err
	}
	doomed := map[Content]bool{}
	needed := map[Content]bool{}
	for _, fact := range facts {
		names := needed
		if chosen(fact) {
			names = doomed
		}
		for _, name := range fact.contents() {
			if names[name] || !name.isHash() {
				continue
			}
			names[name] = true
			pieces, _ := j.pieceNames(name) // A small content has none.
			for _, piece := range pieces {
				names[piece] = true
			}
		}
	}
	for name := range doomed {
		if needed[name] || !name.isHash() {
			continue
		}
		for _, path := range []string{j.contentPath(name) + listSuffix, j.contentPath(name)} {
			if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
				err = errors.Join(err, removeErr)
			}
		}
	}
	return err
}
