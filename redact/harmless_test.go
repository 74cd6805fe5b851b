package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/redact"
)

func TestProsePlaceholdersSwitchesAndPatternsStay(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, text := range []string{
		// The verb.
		"- [x] Unit tests pass: `go test ./...`", "Both linters pass: `golangci-lint`", "# calls that should pass: `cart.Add()`",
		"All 12 checks pass: lint, build", `These still pass: "TestOrder"`, "Make CI pass: e2e/login.spec.ts", "-Pass `rows` to `render`",
		"-Pass options to the parser", "To get a token: `gh auth token`", "DB_PASSWORD=`cat /run/pw`",
		// Placeholders.
		`apiKey = "local_dummy_value"`, `export NPM_TOKEN="npm_XXXX"`, "STRIPE_API_KEY=sk_test_xxx make", `password: "a-fake-one"`, `api_key = "test-api-key"`,
		// Switches.
		`client_secret = "enabled"`, "API_KEY=not-needed", `"password": "unused"`, "AUTH_TOKEN=disabled",
		// Patterns and blanks.
		`sed -E 's/password=[^ ]+/password=REMOVED/g'`, `grep -E 'API_KEY=[A-Za-z0-9]{32}' .env`, `grep -oP 'api_key=\K\S+'`, `sed "s|secret=.*|secret=X|"`,
		`rg 'password=(.+)'`, `grep 'API_KEY=sk-[a-z]+'`, "  app.secret: Region=? Zone=?",
		// Secret stores without a value.
		`aws secretsmanager create-secret --name db --secret-string file://db.json`, `echo "$TOKEN" | wrangler secret put TOKEN`,
		`aws ssm put-parameter --name /app/region --type String --value eu-west-1`, `vault kv put secret/app @data.json`,
		"Use fly secrets set to change them.", "pulumi config set region eu-west-1", `az keyvault secret set --name n --value $(cat pw)`,
		"cat key.pem | gh secret set KEY", "gh secret set KEY <<EOF\n$TOKEN\nEOF", "echo done\nls | wrangler secret put NAME",
		// An app's plain settings.
		"heroku config:set RAILS_ENV=production WEB_CONCURRENCY=12 NODE=22.11.0 DEBUG=false", `heroku config:set URL="$URL"`, "Use heroku config:set to change it.",
		"kubectl set env deploy/web --list", "drush config:set system.site name shop", "aws lambda invoke --function-name shop out.json",
		"Keep the env set by CI as it is.", "You can set env vars in the dashboard.", "with the env set to Node22 it fails", "then set env GOOS=linux and build",
	} {
		out, _ := r.String(text)
		assert.Equal(t, text, out)
	}
}

func TestValuesForSecretStoresGo(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	value := "Wq7" + strings.Repeat("zk4", 3)
	for _, text := range []string{
		"aws secretsmanager create-secret --name db --secret-string '§'", "aws secretsmanager put-secret-value \\\n  --secret-id db \\\n  --secret-string=§",
		"aws --profile x ssm put-parameter --value § --name /a --type SecureString", `az keyvault secret set --vault-name v -n db --value "§"`,
		"echo § | npx wrangler secret put NAME", `printf '%s\n' "§" | gcloud secrets create n --data-file=-`, "echo -n '§' \\\n | docker secret create n -",
		"echo § |\n  vercel env add NAME production", "wrangler secret put NAME <<< '§'", "gh secret set NAME -b §", "gh secret set NAME -b§",
		"gh secret set NAME <<'EOF'\n§\nEOF\n", "echo § | base64 | gh secret set NAME", "glab variable set NAME §",
		"kubectl create secret generic n --from-literal=a=§ --from-literal b='§'", "vault kv put -mount=kv app a=§ b=\"§\"", "fly secrets set -a app URL=§",
		"doppler secrets set NAME §", `dotnet user-secrets set "Db:Url" "§"`, "pulumi config set --secret name §", "ansible-vault encrypt_string --vault-id dev '§' --name n",
		"security add-generic-password -a me -s site -w §", `ConvertTo-SecureString "§" -AsPlainText -Force`, "Run `supabase secrets set NAME=§` first.",
		"heroku config:set MAILER=§", "heroku config:set -a shop A=§ RAILS_ENV=production B='§' --remote staging", "heroku config:add \\\n  A=§", "dokku config:set --global A=§",
		`firebase functions:config:set mail.login="§"`, "netlify env:set NAME §", "eas env:create --name A --value §", "scalingo -a shop env-set A=§", "eb setenv A=§ B=§",
		"cf set-env shop NAME §", "npx convex env set NAME §", "kubectl -n shop set env deploy/web A=§", "dotenvx set NAME §", `railway variables --set "A=§" --set=B=§`,
		"az webapp config appsettings set -n shop --settings A=§ Db:Url=§", "az containerapp secret set -n shop -s a=§ b=§",
		"gcloud run deploy web --set-env-vars A=§", "gcloud run deploy web --update-env-vars=A=§ --region x", "aws lambda update-function-configuration --environment 'Variables=§'",
	} {
		out, _ := r.String(strings.ReplaceAll(text, "§", value))
		assert.Equal(t, text, placeholder.ReplaceAllString(out, "§"))
		assert.NotContains(t, out, value)
	}
	out, _ := r.String("aws secretsmanager update-secret --secret-string '{\n \"user\": \"a b\"\n}' --secret-id db")
	assert.Equal(t, "aws secretsmanager update-secret --secret-string '"+redact.Placeholder("stored-secret")+"' --secret-id db", out)
}

func TestSecretsBesideHarmlessShapesGo(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	value := "Wq7" + strings.Repeat("zk4", 3)
	for _, text := range []string{
		"sed -i 's/password=.*/password=§/' app.ini", "sed 's|^API_KEY=[^ ]*|API_KEY=§|g'", "user: admin pass: §", "the db pass: `§`", "the password: `§`",
		"Connect-Db `\n  -Password §", "PASSWORD=.*§", "API_KEY=fake§",
	} {
		out, _ := r.String(strings.ReplaceAll(text, "§", value))
		assert.NotContains(t, out, value, text)
	}
}
