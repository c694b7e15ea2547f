// Package scaffold is drift init. It takes the repository in the working directory, and gives a configuration, the
// workflows that run it, and a summary of what they will and will not watch.
//
// survey.go calls one function for each kind of evidence: recordings, root modules, Pulumi projects, a provider's
// source, its acceptance tests, and vendors' models. Each adds probes to a proposal, which fills the templates.
//
// It assumes that any file may hold a secret, and copies none that could open a real API. It proposes only what the
// repository gives evidence for, and replaces no file.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"text/template"

	"github.com/drift/drift/internal/config"
)

//go:embed *.tmpl
var templates embed.FS

const (
	workflows        = ".github/workflows"
	scheduleWorkflow = workflows + "/drift.yml"
	gateWorkflow     = workflows + "/drift-gate.yml"
)

// Init writes its files in the working directory, and returns what to tell the user.
func Init(ctx context.Context, file string, progress func(string)) (lines []string, err error) {
	if file != "" && filepath.Dir(file) != "." {
		return nil, errors.New("init writes its configuration at the top of the repository; " +
			"give --config a plain file name, and move it afterwards")
	}
	p, err := survey(ctx, progress)
	if err != nil {
		return nil, err
	}
	p.Config = filepath.ToSlash(cmp.Or(file, config.FindFile(), "drift.yaml"))
	p.Minute = ownMinute()

	hadConfig := false
	for _, out := range p.outputs() {
		err := create(filepath.FromSlash(out.name), out.template, p)
		switch {
		case errors.Is(err, fs.ErrExist):
			lines = append(lines, "Kept "+out.name+", which already exists.")
			hadConfig = hadConfig || out.name == p.Config
		case err != nil:
			return lines, err
		default:
			lines = append(lines, "Wrote "+out.name+".")
		}
	}
	if hadConfig {
		advice := "`drift coverage` says what " + p.Config + " watches. " +
			"To see what init proposes now, run `drift init --config proposed.yaml`."
		return append(lines, "", advice), nil
	}
	return append(lines, p.summary()...), nil
}

// ownMinute is from 1 to 59, by the repository's name. GitHub delays and drops the runs at the top of the hour.
func ownMinute() int {
	dir, _ := os.Getwd() // without it, any minute will do
	return 1 + int(crc32.ChecksumIEEE([]byte(filepath.Base(dir)))%59)
}

// output is a file to write.
type output struct{ name, template string }

func (p *proposal) outputs() []output {
	outputs := []output{
		{name: p.Config, template: "drift.yaml.tmpl"},
		{name: scheduleWorkflow, template: "schedule.yml.tmpl"},
	}
	hasSomethingToGate := p.Source != "" || len(p.Committed) > 0
	if hasSomethingToGate {
		outputs = append(outputs, output{name: gateWorkflow, template: "gate.yml.tmpl"})
	}
	return outputs
}

func create(name, templateName string, p *proposal) error {
	// Workflows are full of {{ }}, so these templates use other brackets.
	parsed, err := template.New(templateName).Delims("«", "»").Funcs(spellings).
		ParseFS(templates, templateName, "cli.tmpl", "pulumi.tmpl")
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := errors.Join(parsed.Execute(&content, p), os.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	return errors.Join(err, file.Close())
}
