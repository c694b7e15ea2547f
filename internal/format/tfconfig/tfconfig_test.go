package tfconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

func attributeOf(types schema.Types) *schema.Node {
	return &schema.Node{Facts: schema.Facts{Types: types}}
}

func blocksUpTo(most int32) *schema.Node {
	n := attributeOf(schema.Array)
	n.Syntax = schema.Block
	n.MaxItems = most
	return n
}

// write puts files in a new working folder.
func write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func read(t *testing.T, files map[string]string) (*Configuration, []error) {
	t.Helper()
	write(t, files)
	return Read(".")
}

func vm(lines ...string) string {
	return "resource \"acme_vm\" \"a\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func TestWhichLinesAChangeOfDiskBreaks(t *testing.T) {
	type files = map[string]string
	for name, test := range map[string]struct {
		files    files
		rule     finding.RuleID
		old, now *schema.Node
		want     string
	}{
		"set and read": {
			files: files{"main.tf": vm("disk = null") + `output "a" { value = [for vm in acme_vm.a : vm.disk] }`},
			rule:  rules.AttributeRemoved,
			want:  "main.tf:2 acme_vm.a sets it; main.tf:4 refers to it in acme_vm.a",
		},
		"JSON": {
			files: files{"main.tf.json": `{"resource":{"acme_vm":{"a":{"disk":1},` + "\n" + `"b":{"name":"${acme_vm.a.disk}"}}}}`},
			rule:  rules.AttributeRemoved,
			want:  "main.tf.json:1 acme_vm.a sets it; main.tf.json:2 refers to it in acme_vm.a",
		},
		"a null is not given": {files: files{"main.tf": vm("disk = null")}, rule: rules.Deprecated},
		"a called module": {
			files: files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": vm()},
			rule:  rules.NewlyRequired,
			want:  "m/main.tf:1 module.m.acme_vm.a lacks it",
		},
		"an override sets it": {
			files: files{"main.tf": vm(), "a_override.tf": vm("disk = 1")},
			rule:  rules.NewlyRequired,
		},
		"a .tofu file stands in": {
			files: files{"main.tf": vm(), "main.tofu": vm("disk = 1")},
			rule:  rules.NewlyRequired,
		},
		"two examples at one address": {
			files: files{"a.tf": vm(), "b.tf": vm()},
			rule:  rules.NewlyRequired,
			want:  "a.tf:1 acme_vm.a lacks it; b.tf:1 acme_vm.a lacks it",
		},
		"only what does not convert": {
			files: files{"a.tf": vm(`disk = "10"`), "b.tf": vm(`disk = "large"`), "c.tf": vm("disk = var.size")},
			rule:  rules.TypeChanged,
			old:   attributeOf(schema.String),
			now:   attributeOf(schema.Number),
			want:  "b.tf:2 acme_vm.a gives it the old type; c.tf:2 unsure: acme_vm.a gets it from an expression",
		},
		"every number is a string": {
			files: files{"a.tf": vm("disk = var.size")},
			rule:  rules.TypeChanged,
			old:   attributeOf(schema.Number),
			now:   attributeOf(schema.String),
		},
		"a new type is handed on": {
			files: files{"a.tf": vm() + "locals { disk = acme_vm.a.disk }"},
			rule:  rules.TypeChanged,
			old:   attributeOf(schema.String),
			now:   attributeOf(schema.Array),
			want:  "a.tf:4 unsure: hands it on from acme_vm.a",
		},
		"a loop may pass the limit": {
			files: files{"main.tf": vm(`dynamic "disk" {`, "for_each = var.disks", "content {}", "}")},
			rule:  rules.LimitsTightened,
			old:   blocksUpTo(4),
			now:   blocksUpTo(2),
			want:  "main.tf:2 unsure: acme_vm.a gets it from an expression",
		},
		"a resource is handed on, and the key is read somewhere": {
			files: files{
				"main.tf":   vm() + "module \"m\" {\n source = \"./m\"\n vm = acme_vm.a\n}",
				"m/main.tf": `output "disk" { value = lookup(var.vm, "disk") }`,
			},
			rule: rules.AttributeRemoved,
			want: "main.tf:6 unsure: hands it on from acme_vm.a",
		},
		"a resource is handed on, and the key is read nowhere": {
			files: files{"main.tf": vm() + `output "vm" { value = acme_vm.a }`},
			rule:  rules.AttributeRemoved,
		},
		"a resource is only reached into": {
			files: files{"main.tf": vm() + `output "a" {
  value      = [acme_vm.a[var.i].ip, acme_vm.a[*].ip, [for vm in acme_vm.a : vm.ip], var.other.disk]
  depends_on = [acme_vm.a]
}`},
			rule: rules.AttributeRemoved,
		},
		"an output shows a new secret": {
			files: files{"main.tf": vm() + `output "a" { value = acme_vm.a.disk }
output "b" { value = nonsensitive(acme_vm.a.disk) }`},
			rule: rules.SensitivityChanged,
			now:  &schema.Node{Facts: schema.Facts{Sensitive: true}},
			want: "main.tf:4 an output that is not sensitive shows it in acme_vm.a; main.tf:5 refers to it in acme_vm.a",
		},
		"a module that a local one has installed": {
			files: files{
				"z/main.tf":                          `module "near" { source = "../near" }`,
				"near/main.tf":                       `module "far" { source = "acme/far/acme" }`,
				"z/.terraform/modules/modules.json":  `{"Modules":[{"Key":"near.far","Dir":".terraform/modules/x"}]}`,
				"z/.terraform/modules/x/main.tf":     vm(),
				"z/.terraform/modules/x/use/main.tf": vm(),
			},
			rule: rules.NewlyRequired,
			want: "z/.terraform/modules/x/main.tf:1 module.near.module.far.acme_vm.a lacks it",
		},
		"each block past the limit": {
			files: files{"main.tf": vm("disk {}", "disk {}", "disk {}")},
			rule:  rules.LimitsTightened,
			old:   blocksUpTo(4),
			now:   blocksUpTo(2),
			want:  "main.tf:4 acme_vm.a has too many or too few",
		},
	} {
		t.Run(name, func(t *testing.T) {
			configuration, errs := read(t, test.files)
			if len(errs) > 0 {
				t.Fatal(errs)
			}
			change := finding.Change{
				Contract: schema.ResourceSort.Of("acme_vm"), Path: schema.Path{schema.Field("disk")},
				Old: test.old, New: test.now, OldContract: &schema.Contract{},
			}
			var lines []string
			for _, b := range configuration.Hits(test.rule, change, "acme/acme") {
				if b.Effect == Unsure {
					b.Note = "unsure: " + b.Note
				}
				lines = append(lines, fmt.Sprintf("%s:%d %s", filepath.ToSlash(b.File), b.Line, b.Note))
			}
			slices.Sort(lines)
			if got := strings.Join(slices.Compact(lines), "; "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		`a = "canary`: "main.tf:1: it does not parse",
		"a = " + strings.Repeat("[", maxNesting+1): "main.tf: its brackets are more than",
		`module "m" { source = "./canary" }`:       "main.tf:1: the folder of this module is missing",
		`module "m" { source = "canary/a/b" }`:     "main.tf:1: this module is not installed",
	} {
		_, errs := read(t, map[string]string{"main.tf": content})
		if got := fmt.Sprint(errs); !strings.Contains(got, want) || strings.Contains(got, "canary") {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}
