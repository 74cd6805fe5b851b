//go:build agents

package agents

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomText(seed uint64, alphabet string, length int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// token returns a made-up GitHub token, another for each seed.
func token(seed uint64) string {
	return "gh" + "p_" + randomText(seed, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 36)
}

// keyInImage is an AWS key that stands in the base64 of [pictureWithKey].
var keyInImage = "AK" + "IA" + randomText(0, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)

// picture returns a small PNG, another for each shade.
func picture(shade byte) string {
	gray := image.NewGray(image.Rect(0, 0, 16, 16))
	gray.Pix = bytes.Repeat([]byte{shade}, len(gray.Pix))
	var file bytes.Buffer
	_ = png.Encode(&file, gray) // A buffer takes every write.
	return file.String()
}

// pictureWithKey returns a PNG that a scan of its base64 would damage.
func pictureWithKey() string {
	const headerEnd = 33
	key, _ := base64.StdEncoding.DecodeString("+/" + keyInImage + "/+")
	// One byte of padding puts the key at a multiple of three, where base64 groups start.
	chunk := append([]byte("prVt\x00"), key...)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-4))
	plain := picture(200)
	return plain[:headerEnd] + string(length) + string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))) + plain[headerEnd:]
}

// written returns lines that name their true writer, "ai" or "human", in their first word.
func written(writer, subject string, ordinals ...string) string {
	var lines strings.Builder
	for _, ordinal := range ordinals {
		lines.WriteString(line(writer, subject, ordinal) + "\n")
	}
	return lines.String()
}

func line(writer, subject, ordinal string) string {
	return writer + " wrote " + subject + " line " + ordinal
}

// owner is what trace blame says of a line.
type owner struct{ Text, Owner, Session, Agent, Model string }

// blames holds the owners of files at one moment.
type blames map[string][]owner

// blame asks for the owners of the committed files that match the pattern.
func blame(w tools.World, pattern string) blames {
	w.T.Helper()
	all := blames{}
	for _, path := range strings.Fields(w.Git("ls-files", ":(glob)"+pattern)) {
		var answer struct {
			Ranges []struct {
				Start, End int
				owner
			}
		}
		require.NoError(w.T, json.Unmarshal([]byte(w.Must("trace", "blame", "--json", "HEAD", "--", path).Stdout), &answer))
		lines := strings.Split(w.Git("show", "HEAD:"+path), "\n")
		for _, run := range answer.Ranges {
			for _, run.Text = range lines[run.Start-1 : run.End] {
				all[path] = append(all[path], run.owner)
			}
		}
		require.Len(w.T, all[path], len(lines), "blame must cover each line of %s once", path)
	}
	return all
}

// agree asserts the owners of a file, and that these are the writers whom its lines name.
func (b blames) agree(t *testing.T, agent driver.Agent, session, path, owners string) {
	t.Helper()
	var named, blamed []string
	for i, line := range b[path] {
		named, blamed = append(named, strings.Fields(line.Text)[0]), append(blamed, line.Owner)
		if line.Owner == "ai" {
			assert.Equal(t, []string{session, agent.Name}, []string{line.Session, line.Agent}, "%s:%d", path, i+1)
		}
	}
	assert.Equal(t, owners, strings.Join(named, " "), "the script did not leave %s as planned", path)
	assert.Equal(t, owners, strings.Join(blamed, " "), "owners of %s", path)
}
