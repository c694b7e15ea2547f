package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

// providerWith returns a provider whose types all have one block.
func providerWith(t *testing.T, block string, types ...string) *schema.Set {
	t.Helper()
	var resources []string
	for _, name := range types {
		resources = append(resources, fmt.Sprintf(`%q:{"block":%s}`, name, block))
	}
	return formattest.Read(t, `{"format_version":"1.0","provider_schemas":{"example.test/acme/acme":`+
		`{"resource_schemas":{`+strings.Join(resources, ",")+`}}}}`)
}

// upgrade compares two providers for a folder with a configuration, and with acme_vm.a in its state.
func upgrade(t *testing.T, before, after *schema.Set, configuration string) *report.Report {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"main.tf": configuration,
		"terraform.tfstate": `{"version":4,"lineage":"l","resources":[{"mode":"managed","type":"acme_vm","name":"a",` +
			`"instances":[{"attributes":{"x":"1"}}]}]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	focus, err := judge.NewFocus(nil, []string{dir}, func(name string) ([]state.Instance, error) {
		text, _ := os.ReadFile(name) // it has just been written
		return state.Instances(strings.NewReader(string(text)))
	})
	if err != nil {
		t.Fatal(err)
	}
	return judge.New(config.Defaults(), focus, func(string) {}).Compare(judge.Sides{Before: before, After: after})
}

func TestSeverityFollowsWhatHitsTheFolder(t *testing.T) {
	const (
		none       = `{}`
		text       = `{"attributes":{"x":{"type":"string","optional":true}}}`
		number     = `{"attributes":{"x":{"type":"number","optional":true}}}`
		computed   = `{"attributes":{"x":{"type":"string","computed":true}}}`
		deprecated = `{"attributes":{"x":{"type":"string","optional":true,"deprecated":true}}}`
		blocks     = `{"block_types":{"x":{"nesting_mode":"list","block":{}}}}`
		nested     = `{"attributes":{"x":{"optional":true,"nested_type":{"nesting_mode":"list","attributes":{}}}}}`
	)
	vm := func(body string) string { return "resource \"acme_vm\" \"a\" {\n" + body + "\n}\n" }
	for _, c := range []struct {
		name, before, after, configuration string
		want                               finding.Severity
		hits                               int
	}{
		{"the old syntax", blocks, nested, vm("x {}"), finding.Breaking, 1},
		{"a syntax that is not used", blocks, nested, vm(""), finding.Info, 0},
		{"a value only in state", computed, none, vm(""), finding.Info, 0},
		{"a value that is read", computed, none, vm("") + "locals { x = acme_vm.a.x }", finding.Breaking, 1},
		{"a deprecation breaks nothing", text, deprecated, vm("x = 1"), finding.Warning, 1},
		{"a literal that converts", text, number, vm(`x = "1"`), finding.Info, 0},
		{"an expression that may not", text, number, vm("x = var.x"), finding.Breaking, 0},
		{"a file that does not parse", text, none, "x = ", finding.Breaking, 0},
		{"a module that is not installed", text, none, `module "m" { source = "a/b/c" }`, finding.Breaking, 0},
	} {
		r := upgrade(t, providerWith(t, c.before, "acme_vm"), providerWith(t, c.after, "acme_vm"), c.configuration)
		if f := r.Findings[0]; f.Severity != c.want || len(f.Addresses) != c.hits {
			t.Errorf("%s: %s is %s and hits %v, want %s", c.name, f.Headline, f.Severity, f.Addresses, c.want)
		}
	}

	r := upgrade(t, providerWith(t, none, "acme_vm", "acme_ip"), providerWith(t, none, "acme_ip"), "")
	if f := r.Findings[0]; f.Severity != finding.Breaking {
		t.Errorf("a removed type that is only in state is %s", f.Severity)
	}
}

func TestOneChangeToManyTypesIsOneFinding(t *testing.T) {
	removal := func(types ...string) []*finding.Finding {
		before := providerWith(t, `{"attributes":{"x":{"type":"string","optional":true}}}`, types...)
		return upgrade(t, before, providerWith(t, `{}`, types...), `resource "acme_vm" "a" { x = 1 }`).Findings
	}
	together := removal("acme_disk", "acme_ip", "acme_vm")
	apart := removal("acme_disk", "acme_vm")
	if len(together) != 1 || len(apart) != 2 {
		t.Fatalf("three types give %d findings, and two give %d", len(together), len(apart))
	}
	f := together[0]
	const want = "breaking [resource acme_vm resource acme_disk resource acme_ip] $.x was removed, in 3 types"
	if got := fmt.Sprint(f.Severity, f.Contracts, " ", f.Headline); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, part := range apart {
		if !f.HasID(part.ID) {
			t.Errorf("the id of %s is lost", part.Contracts)
		}
	}
}

func TestABlockThatTypesShareAtDifferentDepthsIsOneFinding(t *testing.T) {
	const term = `{"attributes":{"key":{"type":"string","«optional¦required»":true},"%s":{"type":"string"}}}`
	inside := func(name, block string) string {
		return fmt.Sprintf(`{"block_types":{%q:{"nesting_mode":"list","block":%s}}}`, name, block)
	}
	shared := inside("term", fmt.Sprintf(term, "weight"))
	before, after := formattest.Sides(`{"format_version":"1.0","provider_schemas":{"example.test/acme/acme":` +
		`{"resource_schemas":{"acme_pod":{"block":` + shared + `},"acme_set":{"block":` + shared + `},` +
		`"acme_vm":{"block":` + inside("job", shared) + `},` +
		`"acme_other":{"block":` + inside("tag", fmt.Sprintf(term, "value")) + `}}}}}`)
	const configuration = "resource \"acme_vm\" \"a\" {\n job {\n term {}\n }\n}"
	r := upgrade(t, formattest.Read(t, before), formattest.Read(t, after), configuration)
	finding.Sort(r.Findings)
	f := r.Findings[0]
	const want = "2 resource acme_vm $.job[*].term[*].key: key is now required, in 3 types and at 2 paths"
	if got := fmt.Sprintf("%d %s %s: %s", len(r.Findings), f.Contracts[0], f.Path, f.Headline); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
