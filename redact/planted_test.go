package redact_test

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var placeholder = regexp.MustCompile(`\[CHAINLOOP_TRACE_REDACTED:[\w.-]+\]`)

// planted is a text in which § stands for the secret.
type planted struct{ text, secret string }

func plantedSecrets() []planted {
	weak, symbols, word := "hunter"+"2", "p@s$w"+"0rd!#%^*", "swordfish"
	token, random := githubToken("a"), fake("r", alnum, 32)
	body := strings.Join(keyLines(4), "\n")
	cases := []planted{
		{"postgres://app:§@db.internal:5432/app", weak},
		{"DATABASE_URL=postgres://app:§@db.internal/app", symbols},
		{"redis://:§@cache:6379", word},
		{"amqp://guest:§@mq/vhost", "a/b?c" + "9"},
		{"git clone https://me@example.com:§@git.example.com/a/b.git", weak},
		{"origin https://§@github.com/a/b.git (fetch)", fake("t", hex, 40)},
		{"see https://u:§@a.example.com/@scope/pkg", weak},
		{`sql.Open("mysql", "root:§@tcp(db:3306)/app")`, symbols},
		{"Server=db;User Id=sa;Password=§;Encrypt=true", "two words" + "!1"},
		{"Driver=x;Uid=sa;Pwd=§;", "{a;b" + "9}"},
		{"Password=§;Server=db", weak},
		{"jdbc:oracle:thin:scott/§@//db:1521/app", weak},
		{"sqlplus scott/§@db", word},
		{"db.internal:5432:app:bob:§\n", symbols},
		{"htpasswd -bc users bob § && ls", word},
		{"vault login §", random},
		{"echo § | docker login -u me --password-stdin", word},
		{"printf '%s' '§' | sudo -S ls", symbols},
		{"gh secret set DEPLOY --body §", weak},
		{"npm config set //npm.example.com/:_authToken §", weak},
		{`const p = process.env.DB_PASSWORD || "§";`, word},
		{`p = os.getenv("DB_PASSWORD") or '§'`, word},
		{"url: ${DB_PASSWORD:-§}", word},
		{"db:\n  password: >-\n    §\n  host: db\n", word},
		{"     9\tpassword: |\r\n    10\t  §\r\n    11\thost: db\r\n", symbols},
		{"https://files.example.com/a?sv=1&sig=§&se=2", random},
		{"https://files.example.com/a?X-Amz-Signature=§", fake("s", hex, 64)},
		{"https://api.example.com/v1?key=§", random},
		{"host=db user=app password=§ sslmode=require", word},
		{"jdbc:mysql://db/app?user=a&password=§&ssl=true", weak},
		{"grant_type=password&client_secret=§&scope=a", random},
		{"DefaultEndpointsProtocol=https;AccountKey=§;EndpointSuffix=core", encode(fake("az", alnum, 64))},
		{"DB_PASS=§\nDB_HOST=db", word},
		{"DB_PASSWORD=§\r\nDB_HOST=db", symbols},
		{"DB_PASSWORD=§", "a\"b'c;d&e" + "(f)\\g"},
		{"DB_PASSWORD=§", "correct horse " + "battery staple"},
		{"DB_PASSWORD=§", "$ecr" + "3t!x"},
		{"DB_PASSWORD=§", "1234" + "56"},
		{"     3\tSMTP_PASSWORD=§ # rotated", symbols},
		{"     3→JWT_SECRET=§", "keyboard" + "cat"},
		{"+REDIS_PW=§", weak},
		{".env:4:DB_PASSWORD=§", symbols},
		{`export ADMIN_PASSWORD="§"`, "correct horse " + "battery"},
		{"export API_KEY='§'", "abc" + "123"},
		{"PGPASSWORD=§ psql -h db", word},
		{"docker run -e MYSQL_ROOT_PASSWORD=§ mysql", word},
		{`docker run -e "DB_PASSWORD=§" app`, weak},
		{"ENV DB_PASSWORD §", weak},
		{"    POSTGRES_PASSWORD: §", "Sword" + "Fish"},
		{"db:\n  password: §\n", word},
		{"db:\n  password: §\n", symbols},
		{"[client]\npassword = §\n", word},
		{"spring.datasource.password=§", "Sword" + "Fish"},
		{"aws_secret_access_key = §", fake("s", alnum+"/+", 40)},
		{"aws configure set aws_secret_access_key §", fake("s", alnum+"/+", 40)},
		{"the admin password: § (keep it safe)", weak},
		{`connect(user="a", password="§")`, word},
		{`os.environ["DB_PASSWORD"] = "§"`, word},
		{`os.Setenv("DB_PASSWORD", "§")`, word},
		{`'password' => '§',`, word},
		{`const password: string = "§";`, word},
		{"<password>§</password>", weak},
		{`<add key="ClearTextPassword" value="§" />`, word},
		{"- name: DB_PASSWORD\n  value: §\n", word},
		{`{"name": "DB_PASSWORD", "value": "§"}`, word},
		{"machine example.com login me password §", word},
		{"mysql -u root -p§ app", weak},
		{"mysqldump -h db -p'§' app", symbols},
		{"sshpass -p § ssh host", word},
		{"docker login -u me -p § registry", weak},
		{"redis-cli -h cache \\\n  -a § ping", weak},
		{"psql --password=§", word},
		{"tool --password § --verbose", word},
		{"tool --api-key '§'", "abc" + "123"},
		{"curl -u admin:§ https://example.com", "test" + "123"},
		{"openssl rsa -passin pass:§ -in a.pem", weak},
		{"CREATE USER a IDENTIFIED BY '§';", word},
		{"ALTER ROLE a WITH PASSWORD '§';", word},
		{"> Authorization: Bearer §\n> Accept: */*", "abc" + "123"},
		{"Proxy-Authorization: Basic §", encode("a:" + weak)},
		{"authorization: §", random},
		{`headers: {"Authorization": "token §"}`, random},
		{`req.Header.Set("Authorization", "Bearer §")`, random},
		{"X-Api-Key: §", "abcd" + "1234"},
		{"sent Bearer § upstream", random},
		{"Cookie: theme=dark; sid=§; a=b", "abcdef" + "12"},
		{"Set-Cookie: session=§; Path=/account; Expires=Wed, 21 Oct 2026 07:28:00 GMT; HttpOnly", random},
		{pemMarker("BEGIN") + "\n§\n[output cut]", body},
		{pemMarker("BEGIN") + "\n§", body + "\nMIIB" + "cut"},
		{"the rest:\n§\n" + pemMarker("END") + "\n", body + "\nAb" + "c="},
		{"§", pemMarker("BEGIN") + "\n" + body + "\n" + pemMarker("END")},
		{"Private-Lines: 4\n§\nPrivate-MAC: 1", body},
		{"kind: Secret\nmetadata:\n  name: a\ndata:\n  url: §\ntype: Opaque\n", encode(word)},
		{"echo § | base64 -d", encode("my token is " + token)},
		{"blob §.", encode(encode("id " + awsKey()))},
		{"data:text/plain;base64,§", encode(strings.Repeat("text ", 20) + token)},
		{"§\n", regexp.MustCompile(`.{76}`).ReplaceAllString(encode(strings.Repeat("text ", 20)+token), "$0\n")},
		{"next=" + url.QueryEscape("/a?id=") + "§" + url.QueryEscape("&b"), awsKey()},
		{"\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=§", weak},
		{"“heroku=§”", uuid("heroku")},
		{"  password: §", "Sword" + "Fish"},
		{"password=§", "Sup3r." + "Fish"},
		{"DB_PASSWORD=§", "SWORD_" + "FISH"},
		{`{"password": "§"}`, "the quick " + "brown fox"},
		{`{"token": "§"}`, strings.Repeat("abcd", 4)},
		{"_§_", awsKey()},
		{"heroku_key=§", uuid("heroku")},
		{"API_TOKEN=§", uuid("token")},
	}
	providers := []string{
		"sk-ant" + "-oat01-" + fake("1", alnum+"-_", 95), "sk-ant" + "-api03-" + fake("2", alnum, 80), "sk-or" + "-v1-" + fake("3", hex, 64),
		"sk-" + "proj-" + fake("4", alnum+"-_", 150), "sk-" + fake("5", hex, 32), "xai" + "-" + fake("6", alnum, 80), "gsk" + "_" + fake("7", alnum, 52),
		"r8" + "_" + fake("8", alnum, 37), "hf" + "_" + fake("9", alnum, 34), "ya29" + "." + fake("10", alnum, 100), "AIz" + "a" + fake("11", alnum, 35),
		"npm" + "_" + fake("12", alnum, 36), "sk_" + "live_" + fake("13", alnum, 24), awsKey(), token,
	}
	for _, secret := range providers {
		for _, text := range []string{"§", "(§)", "a,§,b", "?k=§&b", "[§].", "<b>§</b>", "**§**", "_§ ", "\x1b[32m§\x1b[0m", `\033[1m§\033[0m`, `a\n§\tb`} {
			cases = append(cases, planted{text, secret})
		}
	}
	return cases
}

func TestPlantedSecretsAreReplacedExactly(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, c := range plantedSecrets() {
		text := strings.Replace(c.text, "§", c.secret, 1)
		out, findings := r.String(text)
		if !assert.Equal(t, c.text, placeholder.ReplaceAllString(out, "§"), "input %q", text) {
			continue
		}
		assert.Equal(t, c.secret, text[findings[0].Start:findings[0].End])
		again, _ := r.String(out)
		assert.Equal(t, out, again)
	}
}

func TestPlantedSecretsAreFoundInNestedJSON(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, c := range plantedSecrets() {
		text := strings.Replace(c.text, "§", c.secret, 1)
		for depth := 1; depth <= 3; depth++ {
			text = quote(object{"output": text, "z": 1})
			out, _ := r.JSON([]byte(text))
			again, _ := r.JSON(out)
			assert.Equal(t, string(out), string(again))
			inner := string(out)
			for range depth {
				var wrapper struct{ Output string }
				if !assert.NoError(t, json.Unmarshal([]byte(inner), &wrapper), "input %s\noutput %s", text, out) {
					break
				}
				inner = wrapper.Output
			}
			assert.NotContains(t, inner, c.secret[:min(len(c.secret), 24)], "input %s", text)
			assert.NotContains(t, inner, c.secret[len(c.secret)/2:], "input %s", text)
		}
	}
}

func TestHarmlessTextStays(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	sum, commit := encode(fake("sum", alnum, 32)), fake("commit", hex, 40)
	for _, text := range []string{
		"commit " + commit + "\n\n    Bump github.com/sourcegraph/conc", commit + " auth.go", "token.go: " + commit,
		"golang.org/x/oauth2 v0.2.0 h1:" + sum, `"integrity": "sha512-` + encode(fake("i", alnum, 64)) + `"`,
		"image: auth@sha256:" + fake("d", hex, 64), `cache_key = "` + fake("c", hex, 64) + `"`, "api_checksum: " + fake("c", hex, 64),
		"key: " + uuid("k"), "idempotency_key=" + uuid("i"), `"session_id": "` + uuid("s") + `"`,
		"DB_PASSWORD=$DB_PASSWORD", "DB_PASSWORD=${DB_PASSWORD}", `PASSWORD="$(cat /run/secrets/db)"`, "password: ${{ secrets.DB }}", "password: {{ .Values.password }}",
		"API_KEY=<your-api-key>", "API_KEY=your_api_key_here", "API_KEY=sk-xxxxxxxxxxxx", "PASSWORD=********", "PASSWORD=", "PASSWORD=\nHOST=db", "PASSWORD=changeme", "set PASSWORD=%SECRET%",
		"postgres://user:${PASS}@db/app", "postgres://user:password@localhost/app", "https://example.com:8443/a@b", "ssh://git@github.com/a/b", "http://[::1]:80/@me",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "`Authorization: Bearer ${token}`", `"Authorization": "Bearer " + token`, "Authorization: required for this route",
		`password = os.environ["DB_PASSWORD"]`, "password = get_password()", "password: process.env.DB_PASSWORD,", "connect(password=password, user=user)",
		"password: string;", "    password: SecretStr", `"password": "DB_PASSWORD"`, "Password string `json:\"password\"`", "Password: cfg.Password,", "self.password = password", "if password == other {", "def f(password=None):",
		`log("password=" + password)`, `fmt.Printf("password: %s\n", p)`, `input("Password: ")`, `"password": "Enter your password"`, `const apiKey = "x-api-key"`,
		"token = lexer.next()", `token: "IDENT"`, "max_tokens=4096", "creds = base64.b64encode(raw)", "PrivateKey: testP256PrivateKey,", "hmac(key, sha256.New224)", "s.ReadUint24LengthPrefixed(&x)",
		"--- PASS: TestLogin2 (0.01s)", "PASS: test_v2.py", "pass: 12", "PWD=/home/dev/project", "OLDPWD=/data", "bypass=true", "PASSWORD_FILE=/run/secrets/db", "password_length: 12",
		"mysql -u root -p app", "docker run -p 3306:3306 mysql", "mkdir -p a/b", "docker login --password-stdin", "  --password PASSWORD  the password", "ssh -p 2222 host",
		"Reset the password: click the link", "The secret: simplicity wins", `if line == "` + pemMarker("BEGIN") + `" {`,
		"key=[REDACTED:generic-api-key]", "PASSWORD=" + marker + "password]", "curl -u '" + marker + "curl-auth-user]' https://example.com",
		"![a](data:image/png;base64," + fake("p", alnum, 100) + "/" + awsKey() + "+" + fake("q", alnum, 100) + ")", encode("nothing to see in this long sentence"),
	} {
		out, findings := r.String(text)
		assert.Equal(t, text, out)
		assert.Empty(t, findings, text)
	}
}

func TestAllowMarkersCoverTheirOwnLine(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	before, kept, after := githubToken("before"), githubToken("kept"), githubToken("after")
	for _, allow := range []string{"gitleaks:allow", "betterleaks:allow"} {
		text := before + "\n" + kept + " # " + allow + "\n" + after
		for _, input := range []string{text, quote(text), quote(quote(text)), quote([]string{before, kept + " " + allow, after})} {
			out, findings := r.JSON([]byte(input))
			assert.Contains(t, string(out), kept)
			assert.Len(t, findings, 2, input)
		}
	}
}

func TestJSONNamesGiveSecretsAway(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	word := "sword" + "fish"
	for _, c := range []planted{
		{`{"password":"§"}`, word},
		{`{"pass\u0077ord" : "§" }`, `a\"b\\c\u00e9\ud83d\ude00`},
		{`{"clientSecret":"§","n":1.50}`, word},
		{`{"api_keys":["§"]}`, word},
		{`{"datadog":"§"}`, fake("dd", hex, 40)},
		{`{"headers":{"Authorization":["Bearer §"]}}`, word},
		{`{"headers":{"cookie":"sid=§"}}`, word},
		{`[["Authorization","Bearer §"]]`, word},
		{`{"value":"§","name":"DB_PASSWORD"}`, word},
		{`{"db_password":{"sensitive":true,"value":"§"}}`, word},
		{`{"argv":["tool","--password","§","-v"]}`, word},
		{`{"§":"a key"}`, githubToken("key")},
		{`{"signature":"§"}`, githubToken("signature")},
		{`{"type":"base64","media_type":"text/plain","data":"§"}`, encode(strings.Repeat("text ", 400) + githubToken("b"))},
		{`{"encrypted_content":"use § now"}`, githubToken("plain")},
		{strings.Repeat("[", 5000) + `"§"` + strings.Repeat("]", 5000), githubToken("deep")},
		{`{"cut":"a\n§`, awsKey()},
		{`{"a":1} trailing §`, awsKey()},
	} {
		out, _ := r.JSON([]byte(strings.Replace(c.text, "§", c.secret, 1)))
		assert.Equal(t, c.text, placeholder.ReplaceAllString(string(out), "§"))
	}
	out, _ := r.JSON([]byte(`{"password":123456,"input_tokens":123456}`))
	assert.JSONEq(t, `{"password":"`+marker+`password]","input_tokens":123456}`, string(out))
}

func TestMediaAndReasoningStay(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	data := fake("a", alnum, 200) + "/" + awsKey() + "+" + fake("b", alnum, 200) + "=="
	_, findings := r.String(data)
	require.NotEmpty(t, findings, "the data must hold a chance match")
	for _, shape := range []string{
		`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"§"}}`,
		`{"source":{"data":"§","type":"base64"}}`,
		`{"file":{"base64":"§","type":"image/png"}}`,
		`{"inlineData":{"data":"§","mimeType":"application/pdf"}}`,
		`{"type":"image","data":"§","mimeType":"image/png"}`,
		`{"files":[{"data":"§","mime":"image/png"}]}`,
		`{"type":"input_image","image_url":"data:image/png;base64,§"}`,
		`{"image_url":"data:application/octet-stream;base64,iVBORw0KGgo§"}`,
		`{"type":"thinking","signature":"§"}`,
		`{"type":"redacted_thinking","data":"§"}`,
		`{"thinkingSignature":"§","thoughtSignature":"§","encrypted_content":"§"}`,
		`{"thinkingSignature":"{\"encrypted_content\":\"gAAAA§\"}"}`,
	} {
		input := strings.ReplaceAll(shape, "§", data)
		out, _ := r.JSON([]byte(input))
		assert.Equal(t, input, string(out))
	}
}

func TestSecretsListedUnderOneKey(t *testing.T) {
	t.Parallel()
	redactor := newRedactor(t)
	out, _ := redactor.JSON([]byte(`{"secrets":{"db":"sunshine` + `1","secretName":"database-2024"}}`))
	assert.Equal(t, `{"secrets":{"db":"§","secretName":"database-2024"}}`, placeholder.ReplaceAllString(string(out), "§"))
}

func TestLookalikesOfPositionalPasswordsStay(t *testing.T) {
	t.Parallel()
	redactor := newRedactor(t)
	for _, text := range []string{
		`echo "$TOKEN" | docker login --password-stdin`, "cat file | sudo -S tee x", "echo hello | sudo -s", "htpasswd -c users bob",
		"vault login -method=oidc role=dev1", "run vault login first", "sqlplus / as sysdba", "ports: 127.0.0.1:5432:5432", "2001:db8:5432:a:b:cdef",
		"${DB_PASSWORD:-}", "${DB_PASSWORD:-$OTHER}", `process.env.API_KEY || ""`, "password: |\nhost: db\n", "/list?key=name&sig=1",
		"the --username and --password options", "* `passphrase`: {string | Buffer}",
	} {
		out, _ := redactor.String(text)
		assert.Equal(t, text, out)
	}
}

func TestUTF16ThatWasReadAsBytes(t *testing.T) {
	t.Parallel()
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for _, secret := range []planted{{"A=1\r\nDB_PASSWORD=§\r\nB=2\r\n", "hunter" + "2"}, {"use §", githubToken("w")}} {
		out, _ := newRedactor(t).String("plain\n" + wide(strings.Replace(secret.text, "§", secret.secret, 1)))
		assert.Equal(t, "plain\n"+secret.text, placeholder.ReplaceAllString(strings.ReplaceAll(out, "\x00", ""), "§"))
	}
}
