package config

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/collect"
)

// load reads text as the drift.yaml of a folder of its own.
func load(t *testing.T, text string, args ...string) (*Config, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "drift.yaml")
	must(0, os.WriteFile(name, []byte(text), 0o600))
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("config", name, "")
	flags.String("fail-on", "", "")
	must(0, flags.Parse(args))
	return Load(flags)
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestMistakesNameFileLineAndFix(t *testing.T) {
	const probe = "probes:\n  - name: vpcs\n    http:\n      url: http://127.0.0.1:1/\n"
	for name, tc := range map[string]struct{ yaml, message string }{
		"unknown key": {probe + "      header: {a: b}",
			`drift.yaml:5: probe "vpcs": unknown key "header"; use "headers"`},
		"unknown null key": {"oops:\n" + probe, `drift.yaml:1: unknown key "oops"; the keys here are`},
		"misplaced key": {probe + "      timeout: 5s",
			`drift.yaml:5: probe "vpcs": unknown key "timeout"; it belongs one level up`},
		"repeated key": {probe + "      URL: x",
			`drift.yaml:5: probe "vpcs": key "URL" is already set on line 4`},
		"bare duration": {probe + "timeout: 30",
			`drift.yaml:5: timeout: "30" is not a duration; write a positive number and a unit`},
		"fraction": {probe + "      samples: 1.9",
			`drift.yaml:5: probe "vpcs": http.samples: "1.9" is not a whole number`},
		"missing variable": {probe + "      auth:\n        bearer: ${NO_SUCH}",
			`drift.yaml:6: http.auth.bearer needs ${NO_SUCH}, which is not set`},
		"unquoted": {probe + "      auth: {bearer: ${X}}",
			`put quotes around`},
		"write method": {probe + "      method: DELETE",
			`drift.yaml:5: drift only reads`},
		"body without": {probe + "      body: {a: 1}",
			"drift.yaml:5: a body needs `method: POST`"},
		"two kinds": {probe + "    files: x",
			`drift.yaml:2: probe "vpcs" needs exactly one of`},
		"same name": {probe + "  - {name: VPCS, files: x}",
			`drift.yaml:5: probe "VPCS" has the name of the probe on line 2`},
		"path as name": {"probes: [{name: ../x, files: x}]",
			`drift.yaml:1: the name "../x" is also a file name`},
		"no scheme": {"probes: [{name: a, http: {url: example/x}}]",
			"starts with https://"},
		"no reason": {probe + "ignore:\n  - path: $.a",
			"drift.yaml:6: an ignore needs a reason"},
		"unknown rule": {probe + "ignore:\n  - {rule: became-nul, reason: x}",
			`use "became-null"`},
		"ambiguous date": {probe + "ignore:\n  - {path: $.a, reason: x, until: 01/03/2027}",
			`drift.yaml:6: ignore.until: "01/03/2027" could have its day or its month first`},
		"tab": {"probes:\n\t- name: a",
			"drift.yaml:2: this is not valid YAML"},
		"alias loop": {"probes: [{name: a, http: &r {url: x, then: [*r]}}]",
			"past the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := load(t, tc.yaml)
			if err == nil {
				err = c.Probes[0].Unset
			}
			expectError(t, err, tc.message)
		})
	}
}

func TestATypingSlipShowsNoSecret(t *testing.T) {
	t.Setenv("SECRET", "canary")
	for probe, message := range map[string]string{
		"command: [TOKEN=canary, ./export.sh]":                     "put `env` before it",
		"traffic: {command: [TOKEN=canary, tofu]}":                 "put `env` before it",
		"http: {url: 'http://127.0.0.1:1', auth: {bearer:canary}}": `"bearer" runs into its value`,
		"http: {url: 'http://127.0.0.1:1', auth: {bearer=canary}}": `unknown key "bearer="`,
		"files: a, timeout: '${SECRET}'":                           `"${SECRET}" is not a duration`,
	} {
		_, err := load(t, "probes: [{name: p, "+probe+"}]")
		expectError(t, err, message)
	}
}

func TestTheFileHoweverSaved(t *testing.T) {
	const text = "Snapshots: kept\nFail-On: Warning\nprobes:\n  - name: api\n    files: [api.json]\n"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write([]byte(text)))
	must(0, zipper.Close())
	for saving, saved := range map[string]string{
		"clean":       text,
		"bom":         "\uFEFF" + text,
		"crlf":        strings.ReplaceAll(text, "\n", "\r\n"),
		"utf-16le":    must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"utf-16be":    must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)),
		"blank lines": "\n\n" + text + "\n\n",
		"gzip":        zipped.String(),
	} {
		c := must(load(t, saved))
		if c.Snapshots != c.Resolve("kept") || c.FailOn != finding.Warning || c.Probes[0].Files[0] != "api.json" {
			t.Errorf("%s: got %+v", saving, c)
		}
	}
}

func TestFlagBeatsEnvironmentBeatsFile(t *testing.T) {
	for _, tc := range []struct {
		file, variable, flag string
		want                 finding.Severity
	}{
		{"retries: 1", "", "", finding.Breaking},
		{"fail_on: warning", "", "", finding.Warning},
		{"fail_on: warning", "breaking", "", finding.Breaking},
		{"fail_on: warning", "never", "--fail-on=info", finding.Info},
	} {
		t.Setenv("DRIFT_FAIL_ON", tc.variable)
		if got := must(load(t, tc.file, strings.Fields(tc.flag)...)).FailOn; got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
	t.Setenv("DRIFT_TIMEOUT", "30")
	_, err := load(t, "retries: 1")
	expectError(t, err, `DRIFT_TIMEOUT: "30" is not a duration`)
}

func TestSecrets(t *testing.T) {
	t.Setenv("ACME_TOKEN", "from-variable")
	t.Setenv("CACHE_KEY", "default")
	for probe, want := range map[string]string{
		"http: {url: 'http://ann:in-the-url@h?api_key=in-query&zone=not-secret'}": "in-query in-the-url",
		"http: {url: 'http://h', headers: {Authorization: Bearer in-header}}":     "in-header",
		"http: {url: 'http://h/${ACME_TOKEN}', auth: {bearer: short}}":            "from-variable",
		"git: {url: 'https://as-user-name@h/r', files: a}":                        "as-user-name",
		"files: a": "",
	} {
		c := must(load(t, "probes: [{name: p, "+probe+"}]"))
		if got := strings.Join(collect.SortedUnion(c.Probes[0].Secrets()), " "); got != want {
			t.Errorf("%s: got %q, want %q", probe, got, want)
		}
	}
	inherited := must(load(t, "probes: [{name: p, traffic: {command: a}}]")).Probes[0].Secrets()
	if !slices.Contains(inherited, "from-variable") || slices.Contains(inherited, "default") {
		t.Error("a child's inherited token is no secret, or a plain word is one")
	}
}

func TestAChildGetsNoVariableOfSlackOrOfAnotherProbe(t *testing.T) {
	names := []string{"COPY", "HOOK", "OTHERS", "OWN", "UNUSED"}
	for _, name := range names {
		t.Setenv(name, "value of "+name)
	}
	t.Setenv("COPY", "value of HOOK")
	c := must(load(t, `slack: {webhook_url: '${HOOK}'}
probes: [{name: a, command: [a, '${OWN}']}, {name: b, needs: OTHERS, command: b}]`))
	env := c.Environment(&c.Probes[0])
	got := slices.DeleteFunc(names, func(name string) bool { return env[name] == "" })
	if !slices.Equal(got, []string{"OWN", "UNUSED"}) {
		t.Errorf("it gets %q", got)
	}
}
