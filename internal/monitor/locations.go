package monitor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/disk"
)

// place gives each finding its lines in the repository: those that crash, or
// else its snapshot's, or else the top of the fallback file.
func place(r *report.Report, sourceDir, fallback string) {
	root := repositoryRoot()
	files := map[string]string{}
	for _, probe := range r.Probes {
		files[probe.Name] = probe.Snapshot
	}
	lines := map[string]snapshot.Lines{}
	for _, f := range r.Findings {
		for _, site := range f.Sites {
			if name := filepath.Join(sourceDir, site.File); disk.IsFile(name) {
				f.Locations = append(f.Locations, finding.Location{File: relativeTo(root, name), Line: site.Line, Note: strings.TrimSuffix("It "+report.SiteLine(f, site)+"; "+report.Remedy(f, site), "; ")})
			}
		}
		if len(f.Locations) > 0 {
			continue
		}
		at := finding.Location{File: relativeTo(root, fallback), Line: 1}
		if name := files[f.Probe]; name != "" {
			if lines[name] == nil {
				lines[name] = snapshot.ReadLines(name)
			}
			line := lines[name].Of(f.Contracts[0], f.Path)
			at = finding.Location{File: relativeTo(root, line.File), Line: line.Number}
		}
		f.Locations = []finding.Location{at}
	}
}

func repositoryRoot() string {
	start, _ := os.Getwd() // without it, paths stay as they are
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return start
}

// relativeTo keeps only the last part of what lies outside root, such as a
// URL or another machine's folder.
func relativeTo(root, name string) string {
	absolute, _ := filepath.Abs(name)
	if _, err := os.Stat(absolute); err != nil {
		return "input"
	}
	if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(absolute)
}
