package shell

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// describe writes steps the way the table does, with paths relative to /r.
func describe(script Script) string {
	kinds := strings.Fields("visit folder write remove copy move opaque carry sweep bring commit fold push clone link")
	authors := strings.Fields("literal program git foreign")
	var steps []string
	for _, s := range script.Steps {
		words := []string{kinds[s.Kind]}
		if s.Keep {
			words[0] = "edit"
		}
		if s.Path == "" && s.Dir != "/r" {
			words = append(words, s.Dir)
		}
		words = append(append(append(words, s.Path), s.Sources...), s.Args...)
		words = append(words, s.Scripts...)
		if s.Kind == Write && s.Author == Literal {
			words = append(words, fmt.Sprintf("%q", s.Text))
		} else if s.Kind == Write {
			words = append(words, authors[s.Author])
		}
		steps = append(steps, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	if script.Detaches {
		steps = append(steps, "&")
	}
	return strings.ReplaceAll(filepath.ToSlash(strings.Join(steps, "; ")), "/r/", "")
}

var commands = map[string]string{
	``: ``,
	`git status --short | wc -l && grep -c x a`:       ``,
	`ls -la 2>/dev/null >&2; cat a | head -n 3 2>&1`:  ``,
	`sed -n '1,5p' a; awk '$1 > 5 { print $2 }' a`:    ``,
	`for f in *.go; do wc -l "$f"; done; [ -f a ]`:    ``,
	`find . -name '*.go' -exec grep -l x {} +`:        ``,
	`git ls-files | xargs grep x; command -v python3`: ``,
	`git stash list; git rm --cached a; go --version`: ``,
	`git push -n; git apply --check p; X=1; env`:      ``,

	`echo 'x = 1' > a`:                     `write a "x = 1\n"`,
	`echo "a \"b\"" c\ d >> "my file"`:     `edit my file "a \"b\" c d\n"`,
	`echo $HOME >a; echo -n x >|b`:         `write a program; write b program`,
	`printf 'x\ny\n' > a`:                  `write a "x\ny\n"`,
	`printf '%s\n' x y > a`:                `write a "x\ny\n"`,
	`printf '%d\n' 1 > a`:                  `write a program`,
	"cat > a <<'E'\n$x \\n\nE":             `write a "$x \\n\n"`,
	"cat > a <<-E\n\t\\$x\nE":              `write a "$x\n"`,
	"cat > a <<E\n$x\nE":                   `write a program`,
	`tee -a a b <<< x`:                     `edit a "x\n"; edit b "x\n"`,
	`{ echo x; echo y; } > a`:              `write a "x\ny\n"`,
	`: > a; touch b; truncate -s 0 c`:      `write a ""; edit b ""; edit c program`,
	`ls 2> err &> all`:                     `write err program; write all program`,
	`echo x > ~/a`:                         `write /home/a "x\n"`,
	`sed -i 's/a/b/' a b`:                  `edit a program; edit b program`,
	`sed -Ei '' -e "s/$x/b/" a`:            `edit a program`,
	`sed --in-place=.bak s/a/b/ a`:         `copy a.bak a; edit a program`,
	`sed -i '3r other' a`:                  `edit a foreign`,
	`perl -0pi -e 's/a/b/' a`:              `edit a program`,
	`sed s/a/b/ a > t && mv t a`:           `write t a program; move a t`,
	`sort -o b a`:                          `write b a program`,
	`cat a > b; cat < a >> c`:              `copy b a; edit c a program`,
	`echo "$(cat a)" > b`:                  `write b a program`,
	`cat *.txt > b`:                        `write b foreign`,
	`git show HEAD:a > a`:                  `write a git`,
	`curl -so a https://example.com`:       `write a foreign`,
	`mkdir -p d && cp -r a b d; rm -f c`:   `folder d; copy d/ a b; remove c`,
	`mv -t d a; git mv a b; git rm -q c`:   `move d/ a; move b a; remove c`,
	`if true; then echo x > a; fi`:         `write a "x\n"`,
	`X=$(echo x > a)`:                      `write a "x\n"`,
	`sudo -u me env A=1 timeout 5 rm a`:    `remove a`,
	`bash -lc "echo x > a"; eval rm b`:     `write a "x\n"; remove b`,
	"sh <<'E'\nrm a\nE":                    `remove a`,
	`time /bin/rm a`:                       `remove a`,
	`echo x > a &`:                         `write a "x\n"; &`,
	`cd d && rm a; cd -; rm b`:             `visit d; remove d/a; remove b`,
	`(cd d; rm a); cd e | cat; rm b`:       `visit d; remove d/a; visit e; remove b`,
	`pushd ../o > log; rm a; popd; rm b`:   `visit /o; write log ""; remove /o/a; remove b`,
	`cd; rm a`:                             `visit /home; remove /home/a`,
	`env -C d rm a; rm b`:                  `visit d; remove d/a; remove b`,
	`cd "$D" && echo x > a; rm /r/b`:       `opaque; remove b`,
	`echo x > $F`:                          `opaque`,
	`cat a > $F`:                           `opaque a`,
	`sed -i s/a/b/ *.py`:                   `opaque`,
	`sed 's/a/b/w out' a`:                  `opaque`,
	`awk '{ print > "out" }' a`:            `opaque`,
	`grep -l x * | xargs sed -i s/a/b/`:    `opaque`,
	`ls | xargs -I% mv % %.old`:            `opaque`,
	`rm *.tmp; find . -delete; mv {a,b} d`: `sweep; sweep; opaque`,
	`./gen.sh > a`:                         `opaque gen.sh; write a program`,
	`./cat a; $TOOL; f() { rm a; }; f`:     `opaque cat; opaque; opaque`,
	`python3 -c 'test = 1'; go generate`:   `opaque; opaque`,
	`npm run codegen; npx prettier -w .`:   `opaque package.json; opaque`,
	`echo 'unclosed`:                       `opaque`,
	`tar xf a.tar`:                         `opaque`,

	`D=../w; cd "$D" && echo x > ${D}/a`:             `visit /w; write /w/a "x\n"`,
	`F=a; F=b; rm $F`:                                `sweep`,
	`F=a; read F; rm $F`:                             `sweep`,
	`F=a.x; rm ${F%.x}`:                              `sweep`,
	`F=a true; rm $F`:                                `sweep`,
	`go test ./...; go run ./gen`:                    `opaque; opaque gen/main.go`,
	`python3.12 -u gen.py data; black a`:             `opaque gen.py; opaque`,
	`uv run python -m a.b; node < c`:                 `opaque a/b.py a/b/__main__.py; opaque c`,
	`make -C d -f m; sh -e build.sh`:                 `visit d; opaque d d/m; opaque build.sh`,
	`sed -i -f fix.sed a`:                            `opaque fix.sed`,
	`jj log; jj abandon; jj fix`:                     `fold; fold; carry; fold; opaque`,
	`git checkout -b x; git reset a`:                 `bring HEAD x; bring HEAD a`,
	`git clean -fd; git stash`:                       `carry; bring HEAD; carry; bring HEAD`,
	"git commit -m \"$(cat <<'E'\nSubject\nE\n)\"":   `commit`,
	`git -c a=b -C ../o commit -a; git push up v1`:   `visit /o; commit /o; push up v1`,
	`git push --tags; git push up -d old`:            `push --tags; push up`,
	`git stash pop; git pull`:                        `bring HEAD stash stash^3; bring HEAD FETCH_HEAD; commit`,
	`git revert -n abc; git cherry-pick a..b`:        `bring HEAD abc^; commit; bring HEAD b; commit`,
	`git restore --source=v1 a; git checkout -`:      `carry; bring HEAD a v1; carry; bring HEAD @{-1}`,
	`git checkout $B`:                                `carry; bring HEAD`,
	`git clone -b x host:team/lib.git; gh pr view 1`: `clone lib`,
	`gh repo clone team/lib ../l -- --depth 1`:       `clone /l`,
	`git worktree add -b x ../w main`:                `clone /w`,
	"git apply <<'E'\n+x\nE":                         `opaque`,
	`echo +x > /p && patch -p1 < /p`:                 `write /p "+x\n"; opaque /p`,
	`git apply theirs.diff; git diff | git apply`:    `opaque theirs.diff; opaque`,

	"apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n+y\n*** Delete File: d\nE": `write a "x\n"; move c b; edit c "y\n"; remove d`,
}

func TestParse(t *testing.T) {
	t.Parallel()
	for command, want := range commands {
		assert.Equal(t, want, describe(Parse(command, "/r", "/home")), command)
	}
}

func TestACommandPastTheLimitsIsOpaque(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		strings.Repeat("( ", 100_000) + "ls" + strings.Repeat(" )", 100_000),
		strings.Repeat("ls;", maxLength),
		strings.Repeat("env ", 100) + "ls",
	} {
		assert.Equal(t, "opaque", describe(Parse(command, "/r", "")))
	}
}

func FuzzParse(f *testing.F) {
	for command := range commands {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		dir, _ := filepath.Abs("/r")
		for _, step := range Parse(command, dir, dir).Steps {
			assert.True(t, filepath.IsAbs(step.Dir) && (step.Path == "" || filepath.IsAbs(step.Path)), "%+v", step)
		}
	})
}
