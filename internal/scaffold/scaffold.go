// Package scaffold looks at a repository, and writes a configuration and
// workflows that suit it. It proposes only what the repository gives evidence for.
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
		return nil, errors.New("init writes its configuration at the top of the repository; give --config a plain file name, and move it afterwards")
	}
	p, err := survey(ctx, progress)
	if err != nil {
		return nil, err
	}
	p.Config = filepath.ToSlash(cmp.Or(file, config.FindFile(), "drift.yaml"))
	// GitHub delays and drops runs at the top of the hour, so each repository gets its own minute.
	dir, _ := os.Getwd()
	p.Minute = 1 + int(crc32.ChecksumIEEE([]byte(filepath.Base(dir)))%59)

	type target struct{ name, template string }
	targets := []target{{p.Config, "drift.yaml.tmpl"}, {scheduleWorkflow, "schedule.yml.tmpl"}}
	if p.Source != "" || len(p.Committed) > 0 {
		targets = append(targets, target{gateWorkflow, "gate.yml.tmpl"})
	}
	configured := false
	for _, t := range targets {
		switch err := create(filepath.FromSlash(t.name), t.template, p); {
		case errors.Is(err, fs.ErrExist):
			lines = append(lines, "Kept "+t.name+", which already exists.")
			configured = configured || t.name == p.Config
		case err != nil:
			return lines, err
		default:
			lines = append(lines, "Wrote "+t.name+".")
		}
	}
	if configured {
		return append(lines, "", "`drift coverage` says what "+p.Config+" watches. To see what init proposes now, run `drift init --config proposed.yaml`."), nil
	}
	return append(lines, p.summary()...), nil
}

func create(name, templateName string, p *plan) error {
	// Workflows are full of {{ }}, so these templates use other brackets.
	parsed, err := template.New(templateName).Delims("«", "»").Funcs(spellings).ParseFS(templates, templateName)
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
