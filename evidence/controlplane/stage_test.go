package controlplane

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARemoteIsSentWithoutItsLogin(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://dev:" + "word@example.com/shop.git?key=1": "https://example.com/shop.git",
		"ssh://dev@example.com:2222/shop.git":              "ssh://example.com:2222/shop.git",
		"dev@example.com:team/shop.git":                    "ssh://example.com/team/shop.git",
		"git@example.com:team/shop.git":                    "git@example.com:team/shop.git",
		"/home/dev/shop.git":                               "",
	} {
		assert.Equal(t, want, publicURL(address), address)
	}
}
