package main

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"filippo.io/age"
)

// planter makes up secrets and keys. They are made at run time, since the test binary is also the
// provider, and so would have any literal among its own words.
type planter struct {
	*rand.Rand
	// planted has each secret in every spelling in which it was planted, and each key that only the user chose.
	planted []string
}

func (p *planter) letters(count int) string {
	var word []byte
	for i := range count {
		alphabet := []string{"bdfgklmnprstvz", "aeiou"}[i%2] // spelled like a word, and not like a token
		word = append(word, alphabet[p.IntN(len(alphabet))])
	}
	return string(word)
}

func (p *planter) plant(secret string) string {
	p.planted = append(p.planted, secret)
	return secret
}

func (p *planter) word() string { return p.plant(p.letters(9 + p.IntN(6))) }

// key may end like one that holds an enum.
func (p *planter) key() string {
	return p.word() + []string{"", "_type", "_status", "Kind"}[p.IntN(4)]
}

// values has a secret in each form, under keys of its own.
func (p *planter) values() map[string]any {
	return map[string]any{
		p.key(): p.word(),
		p.key(): p.plant(base64.StdEncoding.EncodeToString([]byte(p.word()))),
		p.key(): json.Number(p.plant(fmt.Sprint(1e9 + p.Int64N(9e9)))),
		p.key(): toJSON(map[string]string{p.key(): p.word(), "type": p.word()}),
		p.key(): p.key() + ": " + p.word() + "\n" + p.key() + `: "` + p.word() + `"`,
		p.key(): p.word() + `"<&>\` + p.word(),
		"type":  p.word(),
	}
}

// machine is an answer with secrets at its top, in an object, in a list and in a field that is read.
func (p *planter) machine() map[string]any {
	return map[string]any{
		"name": "web", "login": p.word(), "live": true, "image": map[string]any{"name": "debian"}, "status": p.word(),
		"data": p.values(), "items": []any{p.values(), p.values()}, "note": toJSON(p.values()),
	}
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

// plantedRun gathers all that the commands print.
type plantedRun struct {
	*cloud
	output strings.Builder
	ran    []string
}

func (r *plantedRun) drift(status int, args ...string) outcome {
	r.Helper()
	result := r.cloud.drift(status, args...)
	r.output.WriteString(result.output())
	r.ran = append(r.ran, args[0])
	return result
}

// reporting adds the flags that write each format.
func reporting(name string, args ...string) []string {
	for _, format := range []string{"json", "markdown", "sarif", "html", "github"} {
		args = append(args, "-o", fmt.Sprintf("%s=out/%s.%[1]s", format, name))
	}
	return append(args, "--all")
}

func TestNoPlantedSecretReachesAFileOrAnOutput(t *testing.T) {
	for seed := range uint64(*secretSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &planter{Rand: rand.New(rand.NewPCG(seed, 0))}
			r := &plantedRun{cloud: newCloud(t)}
			slack := r.serveSlack()
			r.plant(p)
			r.runEveryCommand(p)

			written := r.files(".")
			delete(written, "state.json")
			maps.DeleteFunc(written, func(name, _ string) bool {
				return strings.HasPrefix(name, ".git/") || strings.HasPrefix(name, "terraform-provider-")
			})
			written["the output"] = r.output.String()
			written["Slack"] = strings.Join(slack.Take(), "\n")
			contains(t, written["Slack"], "cloud_vm.a")
			for name, content := range written {
				for _, secret := range p.planted {
					if strings.Contains(content, secret) {
						t.Errorf("%s holds %s", name, secret)
					}
				}
			}
		})
	}
}

var secretSeeds = flag.Int("secret-seeds", 1, "how many sets of secrets to plant")

func (r *plantedRun) plant(p *planter) {
	p.plant(cloudToken)
	for _, name := range []string{"CLOUD_", "CLOUD_", ""} {
		r.setenv(name+strings.ToUpper(p.letters(5)), p.word())
	}
	r.setenv("CLOUD_DSN", "postgres://admin:"+p.word()+"@db.example.test/x")
	r.answers.Store("/vms/1", toJSON(p.machine()))
	r.answers.Store("/vms/2", toJSON(p.machine()))
	stored := func(id string) string { return toJSON(map[string]string{"id": id, "root_login": toJSON(p.values())}) }
	r.write("state.json", rawState([2]string{"cloud_vm.a", stored("1")}, [2]string{"cloud_vm.b", stored("2")}))
	r.write("drift.yaml", r.read("drift.yaml")+webhookSettings)
	r.check(os.Mkdir(r.path("repo"), 0o755))
}

func (r *plantedRun) runEveryCommand(p *planter) {
	r.drift(0, "record")
	r.drift(0, reporting("quiet", "check")...)
	r.drift(0, "coverage")
	r.drift(0, reporting("proof", "prove", "--save", "saved")...)
	r.drift(0, reporting("replay", "prove", "--from", "saved")...)
	r.drift(0, "rehearse", r.binary, "state.json")
	r.write("before.json", r.read("snapshots/estate.json"))

	// The secrets are rotated, one read panics with a secret, and another is refused with some.
	panicking := p.machine()
	panicking["name"] = nil
	r.answers.Store("/vms/1", toJSON(panicking))
	r.answers.Store("/vms/2", reply(http.StatusConflict, toJSON(p.values())))
	found := r.drift(1, reporting("changed", "check", "--notify", "--format", "json")...).report()
	r.drift(1, "merge", "out/changed.json")
	nullName := slices.IndexFunc(found.Findings, func(f finding) bool { return f.Path == "$.name" })
	contains(r, found.Findings[nullName].Said, "no name beside [redacted]")
	r.watchOnce()
	r.drift(0, "accept", found.Findings[nullName].ID)
	r.drift(1, "record").says("which was refused with")
	r.drift(1, reporting("diff", "diff", "before.json", "snapshots/estate.json")...)

	r.tinyProvider(".")
	r.drift(1, "scan", ".")
	for _, args := range [][]string{{"init", "-q", "-b", "trunk"}, {"commit", "-qm", "base", "--allow-empty"}} {
		r.git(append([]string{"-C", r.dir}, args...)...)
	}
	r.drift(0, "gate", "trunk")
	r.check(os.Rename(r.path("drift.yaml"), r.path("earlier.yaml")))
	r.drift(0, "init")

	// These read nothing of the user's.
	r.ran = append(r.ran, "completion", "demo", "help", "rules")
	for _, line := range regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(r.drift(0, "help").stdout, -1) {
		if !slices.Contains(r.ran, line[1]) {
			r.Errorf("the command %s was not run", line[1])
		}
	}
}

func (r *plantedRun) watchOnce() {
	log := must(os.Create(r.path("watch.log")))
	defer log.Close()
	watch := r.command("watch")
	watch.Stdout = log
	watch.Stderr = log
	r.check(watch.Start())
	eventually(r, "the first run", func() bool { return strings.Contains(r.read("watch.log"), "Next check at") })
	r.check(watch.Process.Signal(syscall.SIGTERM))
	r.check(watch.Wait())
	r.ran = append(r.ran, "watch")
}

func TestAChildGetsOnlyWhatItNeeds(t *testing.T) {
	c := newCloud(t)
	c.binary = c.provider("cloudtelling")
	c.setenv("ALERTS", "https://hooks.example.test/slack-canary")
	c.setenv("COPY", "https://hooks.example.test/slack-canary")
	c.setenv("DRIFT_RECORDING_KEY", must(age.GenerateHybridIdentity()).String())
	c.setenv("OTHER_TOKEN", "other-canary")
	c.setenv("CLOUD_DEBUG", "true")
	c.refresh("state: state.json, endpoints: [CLOUD_URL]", fmt.Sprintf(`- {name: release, terraform: {binary: %s}}
- {name: other, http: {url: "%s", auth: {bearer: "${OTHER_TOKEN}"}}}
- {name: script, command: [sh, -c, "env > told/script; echo '{}'"]}
slack: {webhook_url: "${ALERTS}"}`, c.binary, c.url))

	// given returns the environments of a command's children, and counts those that have the provider's token.
	given := func(args ...string) (all string, withToken int) {
		c.check(os.RemoveAll(c.path("told")))
		c.check(os.Mkdir(c.path("told"), 0o755))
		c.drift(0, args...)
		for _, env := range c.files("told") {
			all += env
			withToken += strings.Count(env, cloudToken)
		}
		contains(t, all, "PATH=")
		lacks(t, all, "slack-canary", "other-canary", "AGE-SECRET-KEY")
		return all, withToken
	}
	given("record", "script")
	_, live := given("prove", "--save", "saved")
	equal(t, live, 1)
	replayed, withToken := given("prove", "--from", "saved")
	equal(t, withToken, 0)
	contains(t, replayed, "CLOUD_DEBUG=true")
	for _, args := range [][]string{
		{"record", "release"}, {"rehearse", c.binary, "state.json"}, {"diff", c.binary, c.binary},
	} {
		env, _ := given(args...)
		lacks(t, env, "CLOUD_", "HOME="+os.Getenv("HOME")+"\n")
	}

	c.refresh("state: state.json, endpoints: [CLOUD_URL]", `- {name: other, http: {url: "${CLOUD_URL}", auth: {bearer: "${CLOUD_TOKEN}"}}}`)
	c.drift(2, "record", "estate").says("it ran without CLOUD_TOKEN, which other probes use")
	c.write("drift.yaml", strings.Replace(c.read("drift.yaml"), "name: estate,", "name: estate, needs: [CLOUD_TOKEN],", 1))
	c.drift(0, "record", "estate")
}

func TestCallsThatMayWriteAreNamed(t *testing.T) {
	c := newCloud(t)
	c.setenv("CLOUD_TARGET", "Machines.RenewLease")
	c.answers.Store("/", soundVM)
	for _, command := range []string{"record", "check"} {
		c.drift(0, command).says("may have changed something there: POST / (Machines.RenewLease)\n")
	}
}
