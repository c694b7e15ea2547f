package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func upgradeWorkspace(t *testing.T) *workspace {
	t.Helper()
	w := newWorkspace(t)
	for _, file := range must(txtar.ParseFile(filepath.Join("testdata", "upgrade.txtar"))).Files {
		w.write(file.Name, string(file.Data))
	}
	return w
}

// brokenLines lists the configured lines of a JSON report as "file:line rule".
func (o outcome) brokenLines() (lines []string) {
	var r struct {
		Findings []struct {
			Rule      string
			Locations []struct {
				File, Address string
				Line          int
			}
		}
	}
	must(0, json.Unmarshal([]byte(o.stdout), &r))
	for _, f := range r.Findings {
		for _, at := range f.Locations {
			if at.Address != "" {
				lines = append(lines, fmt.Sprintf("%s:%d %s", at.File, at.Line, f.Rule))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// breakMark is how the fixture says which rules break a line.
var breakMark = regexp.MustCompile(`breaks: ([a-z -]+)`)

func TestAFolderGivesExactlyTheLinesThatBreak(t *testing.T) {
	w := upgradeWorkspace(t)
	var want []string
	for name, content := range w.files(".") {
		for i, line := range strings.Split(content, "\n") {
			for _, mark := range breakMark.FindAllStringSubmatch(line, -1) {
				for rule := range strings.FieldsSeq(mark[1]) {
					want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, rule))
				}
			}
		}
	}
	slices.Sort(want)
	equal(t, w.drift(1, "diff", "old.json", "new.json", "--state", "infra", "-f", "json").brokenLines(), want)

	w.write("infra/main.tf", "\ufeff"+strings.ReplaceAll(w.read("infra/main.tf"), "\n", "\r\n"))
	w.configure("probes: [{name: p, files: [old.json]}]")
	w.drift(0, "record")
	w.configure("probes: [{name: p, files: [new.json]}]")
	equal(t, w.drift(1, "check", "--state", "infra", "-f", "json").brokenLines(), want)
}

func TestEveryReportNamesTheBrokenLinesAndNoValue(t *testing.T) {
	w := upgradeWorkspace(t)
	text := w.drift(1, "diff", "old.json", "new.json", "--state", "infra",
		"-o", "out/r.md", "-o", "out/r.html", "-o", "out/r.sarif", "-o", "out/r.json", "-o", "github=out/r.txt")
	text.says("infra/main.tf:6: provider.cloud sets it", "shared/disk/main.tf:1: module.disk.acme_disk.d uses it",
		"of your configuration").hides("canary")
	text.says("that hit nothing in your configuration").hides("acme_aaa_unused")
	contains(t, w.read("out/r.md"), "infra/main.tf:6")
	contains(t, w.read("out/r.html"), "infra/main.tf:6")
	contains(t, w.read("out/r.sarif"), `"uri": "shared/disk/main.tf"`)
	contains(t, w.read("out/r.txt"), "::error file=infra/main.tf,line=")
	lacks(t, fmt.Sprint(w.files("out")), "canary")
}

func TestAFolderGoesTogetherWithStates(t *testing.T) {
	w := upgradeWorkspace(t)
	w.write("infra/terraform.tfstate", rawState([2]string{"acme_disk.beside", `{}`}))
	w.write("remote.json", rawState([2]string{"acme_disk.remote", `{}`}))
	r := w.report(1, "diff", "old.json", "new.json", "--state", "infra", "--state", "remote.json",
		"--resource", "acme_disk")
	equal(t, r.Findings[0].Addresses, []string{
		"acme_disk.beside", "acme_disk.remote", "module.disk.acme_disk.d", "module.far.acme_disk.far",
	})
}

func TestAConfigurationThatCannotBeRead(t *testing.T) {
	w := upgradeWorkspace(t)
	w.write("infra/bad.tf", "locals {\n  password = \"canary\" canary\n}\n")
	w.write("infra/bad.tf.json", "{\n\"locals\": canary}")
	w.write("infra/deep.tf", "a = "+strings.Repeat("[", 100_000))
	w.drift(1, "diff", "old.json", "new.json", "--state", "infra").
		says("bad.tf:2: it does not parse", "bad.tf.json:2", "deep.tf: its brackets", "infra/main.tf:6").
		hides("canary")
	w.drift(2, "diff", "old.json", "old.json", "--state", "infra")
	w.drift(2, "diff", "old.json", "new.json", "--state", "infra/main.tf").says("name its folder")
	w.check(os.Mkdir(w.path("empty"), 0o755))
	w.drift(2, "diff", "old.json", "new.json", "--state", "empty").says("no .tf")
}
