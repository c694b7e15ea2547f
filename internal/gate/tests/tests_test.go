package tests

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const vmTests = `package vm
const disk = "resource \"acme_disk\" \"a\" {}"
func withDisk() string { return disk }
func TestVM(t *testing.T) { run("acme_vm", "fixtures/first") }
func TestDisk(t *testing.T) { run(withDisk()) }
`

func suiteOf(t *testing.T) (Suite, string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"vm/vm_test.go":        vmTests,
		"key/key_test.go":      "package key\nfunc TestKey(t *testing.T) { run(`acme_vm_key`) }\n",
		"key/testdata/main.tf": `resource "acme_ring" "a" {}`,
		"odd/odd_test.go":      "no Go",
	} {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s, dir
}

func TestWhatAChangeTouches(t *testing.T) {
	s, dir := suiteOf(t)
	edited := func(now, before string) []*Test {
		return s.OfTestFile(filepath.Join(dir, "vm/vm_test.go"), strings.Replace(vmTests, now, before, 1))
	}
	for name, c := range map[string]struct {
		got  []*Test
		want string
	}{
		"a type":                   {s.OfType("acme_vm"), "TestVM"},
		"a type behind a helper":   {s.OfType("acme_disk"), "TestDisk"},
		"a type in a file":         {s.OfType("acme_ring"), "TestKey"},
		"a type without tests":     {s.OfType("acme_net"), ""},
		"a test's helper":          {edited("return disk", "return ``"), "TestDisk"},
		"a comment":                {edited("package vm", "package vm // of machines"), ""},
		"a cassette that is named": {s.OfData(filepath.Join(dir, "vm/fixtures/first.yaml")), "TestVM"},
		"a test's namesake":        {s.OfData(filepath.Join(dir, "vm/fixtures/test-disk.cassette.yaml")), "TestDisk"},
		"any other cassette":       {s.OfData(filepath.Join(dir, "vm/fixtures/7.yaml")), "TestVM TestDisk"},
	} {
		var names []string
		for _, test := range c.got {
			names = append(names, test.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNarrowingACommand(t *testing.T) {
	s, dir := suiteOf(t)
	chosen := append(s.OfType("acme_vm"), s.OfType("acme_vm_key")...)
	for command, want := range map[string]string{
		"go test -count=1 ./... -replay": "go test -count=1 -run=^(TestKey|TestVM)$ ./key ./vm -replay",
		"go test ./... -run VM/happy":    "go test -run=^(TestVM)$/happy ./vm",
		"go test -C key ./...":           "go test -C key -run=^(TestKey)$ ./.",
		"go test ./other":                "",
		"make testacc":                   "make testacc",
	} {
		if got := strings.Join(Narrow(strings.Fields(command), dir, chosen), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
