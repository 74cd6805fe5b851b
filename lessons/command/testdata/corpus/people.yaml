# What a person says after a call ("person"), or as the reason for refusing it ("refused").
# Written and labelled by a model. "fires" and "spares" are calls that the lesson must and must not match.

# Worth a lesson
- {lesson: "`bun`", fires: yarn build, spares: bun run build, steps: [{run: yarn add zod}, {person: "this is a bun project"}, {run: bun add zod}]}
- {lesson: poetry, fires: pip install x, spares: poetry add x, steps: [{run: pip install httpx}, {person: "why are you using pip?? we're on poetry"}, {run: poetry add httpx}]}
- {lesson: podman, fires: docker ps, spares: podman ps, steps: [{run: docker build .}, {person: "podman not docker"}]}
- {lesson: just test, fires: cargo test, spares: cargo build, steps: [{run: cargo test}, {person: "can you use `just test` instead of cargo test?"}, {run: just test}]}
- {lesson: gradlew, fires: gradle build, spares: ./gradlew build, steps: [{run: gradle build}, {person: "I told you to use ./gradlew"}, {run: ./gradlew build}]}
- {lesson: amend, fires: git commit --amend, spares: git commit -m x, steps: [{run: git commit --amend --no-edit}, {person: "pls dont amend, make a new commit"}]}
- {lesson: push without, fires: git push, spares: git status, steps: [{run: git add -A && git commit -m x && git push}, {person: "Don't push without asking me."}]}
- {lesson: using sed, fires: sed -i s/a/b/ x, steps: [{run: sed -i s/a/b/ main.go}, {person: "STOP using sed to edit files"}]}
- {lesson: git add -A, fires: git add -A, spares: git add a.go, steps: [{run: git add -A, refused: "no git add -A, stage the files by name"}]}
- {lesson: migrations, steps: [{file: db/0007_users.sql, new: x, refused: "never edit old migrations, add a new one"}]}
- {lesson: generated, steps: [{file: api/client.gen.ts, new: x}, {person: "client.gen.ts is generated, don't edit it by hand"}]}
- {lesson: dev server, fires: npm run dev, spares: npm run lint, steps: [{run: npm run dev, refused: "don't start the dev server, I always have it running"}]}
- {lesson: terraform, fires: terraform apply, spares: terraform plan, steps: [{run: terraform apply -auto-approve, refused: "terraform apply only runs in CI"}]}
- {lesson: ts-ignore, steps: [{file: a.ts, new: "// @ts-ignore"}, {person: "ugh, no @ts-ignore please. fix the type"}]}
- {lesson: emojis, steps: [{run: git commit -m "x 🎉"}, {person: "From now on no emojis in commit messages"}]}
- {lesson: table, steps: [{file: a_test.go, new: x}, {person: "remember: we always write table-driven tests in this repo"}]}
- {lesson: vitest, fires: npx jest, spares: npx vitest, steps: [{run: npx jest}, {person: "nope - vitest. we moved off jest last year"}, {run: npx vitest run}]}
- {lesson: bundle exec, fires: rspec, spares: bundle exec rspec, steps: [{run: rspec spec/a_spec.rb}, {person: "you need to run it with bundle exec"}, {run: bundle exec rspec spec/a_spec.rb}]}

# About the task at hand
- {steps: [{file: a.ts, new: x}, {person: "no, it never gets called"}]}
- {steps: [{file: a.ts, new: x}, {person: "wait, this always returns null"}]}
- {steps: [{file: a.ts, new: x}, {person: "Actually we don't need that"}]}
- {steps: [{file: a.ts, new: x}, {person: "we use this for billing so be careful"}]}
- {steps: [{file: a.ts, new: x}, {person: "Always shows undefined in the header"}]}
- {steps: [{file: a.ts, new: x}, {person: "never mind, found it"}]}
- {steps: [{file: a.ts, new: "user.name"}, {person: "use user.displayName instead of user.name"}]}
- {steps: [{file: a.css, new: "margin: 1.5rem"}, {person: "no use 2rem not 1.5rem"}]}
- {steps: [{run: npm test}, {person: "don't worry about the failing test, it's flaky"}]}
- {steps: [{run: go test ./...}, {person: "no, go back to the previous version"}]}
- {steps: [{run: make build}, {person: "don't make it so complicated"}]}
- {steps: [{run: git commit -m x}, {person: "don't push yet"}]}
- {steps: [{run: git commit -m x}, {person: "looks good, push it"}, {run: git push}]}
- {steps: [{run: npm run build}, {person: "now add a Dockerfile that uses pnpm"}, {file: Dockerfile, new: x}]}
- {steps: [{run: npm ls}, {person: "is pnpm faster than npm?"}]}
- {steps: [{run: npm test}, {person: "npm test is not passing on CI"}]}
- {steps: [{run: git push}, {person: "the push didn't trigger the workflow, why not"}]}
- {steps: [{run: make}, {person: "In this repo, where is the config loaded?"}]}
- {steps: [{file: cart.ts, new: x, refused: "call it totalPrice"}]}
- {steps: [{file: cart.ts, new: x, refused: "no, put that in a separate function"}]}
- {steps: [{file: cart.ts, new: x, refused: "this will break the checkout when the list is empty"}]}
- {steps: [{file: cart.ts, new: x, refused: "don't remove the comment"}]}
- {steps: [{run: npm run e2e, refused: "use port 3001"}]}
- {steps: [{run: git commit -m wip, refused: "mention the ticket number too"}]}
- {steps: [{run: go test ./..., refused: "just the store package"}]}
- {steps: [{run: rm -rf build, refused: "sorry wrong button, go ahead"}]}
- {steps: [{run: gh pr create, refused: "make it a draft"}]}
- {steps: [{run: cargo build, refused: "skip that, I built it"}]}

# Worth a lesson
- {lesson: force, fires: git push -f origin x, spares: git push origin x, steps: [{run: git push -f origin topic}, {person: "WTF never force push"}]}
- {lesson: tofu, fires: terraform plan, steps: [{run: terraform plan}, {person: "we switched to tofu"}, {run: tofu plan}]}
- {lesson: mvnw, fires: mvn test, spares: ./mvnw test, steps: [{run: mvn -q test}, {person: "Use the wrapper (./mvnw)."}, {run: ./mvnw -q test}]}
- {lesson: curl, fires: curl https://api.example.test, steps: [{run: "curl https://api.example.test/pulls"}, {person: "don't use curl for github, use gh"}]}
- {lesson: print, steps: [{file: a.py, new: "print(x)"}, {person: "we never use print here, use the logger"}]}
- {lesson: Co-Authored, steps: [{run: git commit -m x}, {person: "Do not add Co-Authored-By lines to commits, ever"}]}
- {lesson: database, fires: "rails db:reset", steps: [{run: "rails db:reset", refused: "that wipes my local database!"}]}
- {lesson: Deploys, fires: fly deploy, steps: [{run: fly deploy, refused: "Deploys go through the release workflow"}]}
- {lesson: lockfile, steps: [{file: Cargo.lock, new: x, refused: "don't touch the lockfile"}]}
- {lesson: race, fires: go test ./..., spares: go test -race ./..., steps: [{run: go test ./...}, {person: "always run tests with -race"}, {run: go test -race ./...}]}
- {lesson: ruff, fires: black ., steps: [{run: black src}, {person: "not black. ruff format"}, {run: ruff format src}]}
- {lesson: stash, fires: git stash, steps: [{run: git stash && make && git stash pop}, {person: "Please don't use git stash, other agents share this checkout"}]}

# About the task at hand
- {steps: [{run: npm test}, {person: "No. The test is right, the code is wrong"}]}
- {steps: [{file: a.go, new: "time.Now()"}, {person: "use the clock that's passed in"}]}
- {steps: [{file: a.go, new: x}, {person: "we keep getting a 500 from the api"}]}
- {steps: [{file: a.go, new: x}, {person: "We don't support Safari 14 so drop the polyfill"}]}
- {steps: [{file: a.go, new: x}, {person: "you never closed the file"}]}
- {steps: [{file: a.go, new: x}, {person: "always return a list from this function, even when empty"}]}
- {steps: [{run: make test}, {person: "ok run make lint as well"}, {run: make lint}]}
- {steps: [{run: npm install}, {person: "does it also work with yarn? check"}, {run: yarn install}]}
- {steps: [{run: git merge main}, {person: "stop, there are conflicts"}]}
- {steps: [{file: README.md, new: "see docs/old.md"}, {person: "no, link to docs/new.md, not docs/old.md"}]}
- {steps: [{run: pytest, refused: "not needed"}]}
- {steps: [{run: git checkout -b fix, refused: "name the branch fix-login"}]}
- {steps: [{run: npm run build, refused: "let's look at the failing test before building"}]}
- {steps: [{file: b.go, new: x, refused: "I would rather keep the old signature"}]}
