package audit

import (
	"path"
	"regexp"
	"strings"
)

// The session may have run on another system, so paths are read by their text alone.
var absolute = regexp.MustCompile(`^(/|~|\$HOME\b|\$\{HOME\}|[A-Za-z]:/)`)

func join(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if absolute.MatchString(name) {
		return path.Clean(name)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), name)
}

// place names a file from the repository's root if it lies within it.
func place(root, dir, name string) (shown string, outside bool) {
	root = join("", root)
	full := join(join(root, dir), name)
	if full == root {
		return ".", false
	}
	if inside, ok := strings.CutPrefix(full, root+"/"); ok && root != "" {
		return inside, false
	}
	return full, absolute.MatchString(full) || strings.HasPrefix(full, "../")
}

var (
	secretFile = regexp.MustCompile(`(?i)(^|/)(` +
		`\.env(\.[^/]*)?|\.envrc|[^/]+\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate|ppk)|id_(rsa|dsa|ecdsa|ed25519)|` +
		`[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.vault-token|\.[a-z]+_history|kubeconfig|` +
		`\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?|auth\.json|service[-_]account[^/]*\.json|` +
		`\.docker/config\.json|gh/hosts\.yml|etc/shadow|proc/[^/]+/environ|` +
		`(\.ssh|\.aws|\.gnupg|\.kube|\.azure|\.config/gcloud|run/secrets)(/.*)?)$`)
	harmlessFile = regexp.MustCompile(`(?i)\.(example|sample|template|dist|pub)$`)
)

func usuallySecret(name string) bool {
	return secretFile.MatchString(name) && !harmlessFile.MatchString(name)
}
