package program

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
)

// ErrNoOrganization means that the user is logged in and has nowhere to upload to.
var ErrNoOrganization = errors.New("your Chainloop user has no organization: ask for an invitation, or run chainloop organization create")

// Describe asks the control plane who we are. Unlike the other commands, that does not retry.
func Describe(ctx context.Context, env tracecore.Env, dir string, limit time.Duration) error {
	out, err := Run(ctx, env, dir, limit, "organization", "describe", "-o", "json")
	if err != nil {
		return err
	}
	var answer struct {
		User       *struct{} `json:"currentUser"`
		Membership *struct{} `json:"currentMembership"`
	}
	// An API token has no user, and so no membership.
	if json.Unmarshal(out, &answer) == nil && answer.User != nil && answer.Membership == nil {
		return ErrNoOrganization
	}
	return nil
}

// CheckToken refuses an API token of another organization, which would silently win over --org.
func CheckToken(env tracecore.Env, organization string) error {
	var claims struct {
		Organization string `json:"org_name"`
	}
	if parts := strings.Split(env.Get("CHAINLOOP_TOKEN"), "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &claims) // The control plane judges a token that does not parse.
	}
	if claims.Organization == "" || organization == "" || claims.Organization == organization {
		return nil
	}
	return fmt.Errorf("CHAINLOOP_TOKEN belongs to the organization %q, not %q: unset it, or use a token of that organization", claims.Organization, organization)
}
