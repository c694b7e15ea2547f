// Package scaffold looks at a repository, and writes a configuration and a
// workflow that suit it.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"text/template"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/report"
)

//go:embed *.tmpl
var templates embed.FS

var workflowFile = filepath.Join(".github", "workflows", "drift.yml")

// Init writes both files in the working directory, and returns what to tell the user.
func Init(ctx context.Context, file string, progress func(string)) ([]string, error) {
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

	lines := p.Found
	for _, target := range [][2]string{{p.Config, "drift.yaml.tmpl"}, {workflowFile, "workflow.yml.tmpl"}} {
		switch err := create(target[0], target[1], p); {
		case errors.Is(err, fs.ErrExist):
			lines = append(lines, "Kept "+target[0]+", which already exists.")
		case err != nil:
			return lines, err
		default:
			lines = append(lines, "Wrote "+target[0]+".")
		}
	}
	return append(lines, "", p.nextStep()), nil
}

func (p *plan) nextStep() string {
	const push = "`drift record`, then commit and push. For alerts, add the repository secret SLACK_WEBHOOK_URL."
	if slices.ContainsFunc(p.Probes, func(probe probePlan) bool { return probe.Off == "" }) {
		return "Next: run " + push
	}
	return fmt.Sprintf("Next: switch on a probe in %s, and run %s", p.Config, push)
}

func create(name, templateName string, p *plan) error {
	// Workflows are full of {{ }}, so these templates use other brackets.
	parsed, err := template.New(templateName).Delims("«", "»").Funcs(template.FuncMap{"quote": strconv.Quote, "comment": report.Printable}).ParseFS(templates, templateName)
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
