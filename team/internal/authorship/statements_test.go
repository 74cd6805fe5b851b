package authorship

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoStatementPassesForAnother(t *testing.T) {
	t.Parallel()
	vouch := Vouch{As: "ai:pi", Time: time.Unix(1, 0).UTC(), Records: map[string]string{"c1": Digest(nil)}}
	vouching, err := vouch.Encode()
	require.NoError(t, err)
	forgetting, err := EncodeForget("s1")
	require.NoError(t, err)

	parsed, err := ParseVouch(vouching)
	require.NoError(t, err)
	assert.Equal(t, vouch, parsed)
	session, err := ParseForget(forgetting)
	require.NoError(t, err)
	assert.Equal(t, "s1", session)

	_, err = Parse(vouching)
	assert.Error(t, err, "a vouch is no observed record")
	_, err = ParseVouch(forgetting)
	assert.Error(t, err)
	_, err = ParseForget(vouching)
	assert.Error(t, err)
}
