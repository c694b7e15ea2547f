package judge

import (
	"os"
	"path/filepath"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/disk"
)

// Locate gives each finding its lines in the repository: those of the source in sourceDir that crash,
// or else its snapshot's, or else the top of the fallback file.
func Locate(r *report.Report, sourceDir, fallback string) {
	root := repositoryRoot()
	snapshotOf := map[string]string{}
	for _, probe := range r.Probes {
		snapshotOf[probe.Name] = probe.Snapshot
	}
	lines := map[string]snapshot.Lines{}
	for _, f := range r.Findings {
		f.Locations = append(f.Locations, crashingLines(f, sourceDir, root)...)
		if len(f.Locations) > 0 {
			continue
		}
		at := finding.Location{File: relativeTo(root, fallback), Line: 1}
		if name := snapshotOf[f.Probe]; name != "" {
			if lines[name] == nil {
				lines[name] = snapshot.ReadLines(name)
			}
			line := lines[name].Of(f.Contracts[0], f.Path)
			at = finding.Location{File: relativeTo(root, line.File), Line: line.Number}
		}
		f.Locations = []finding.Location{at}
	}
}

func crashingLines(f *finding.Finding, sourceDir, root string) []finding.Location {
	var locations []finding.Location
	for _, site := range f.Sites {
		name := filepath.Join(sourceDir, site.File)
		if !disk.IsFile(name) {
			continue
		}
		note := "It " + report.SiteLine(f, site)
		if remedy := report.Remedy(f, site); remedy != "" {
			note += "; " + remedy
		}
		locations = append(locations, finding.Location{File: relativeTo(root, name), Line: site.Line, Note: note})
	}
	return locations
}

// InRepository returns the name that a location has for a file.
func InRepository(name string) string { return relativeTo(repositoryRoot(), name) }

// repositoryRoot is the nearest folder at or above the working one that has a .git, or else the working one.
func repositoryRoot() string {
	start, _ := os.Getwd() // without it, paths stay as they are
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return start
}

// relativeTo keeps only the last part of what lies outside root, such as a URL or another machine's folder.
func relativeTo(root, name string) string {
	absolute, _ := filepath.Abs(name) // fails only without a working folder
	if !disk.Exists(absolute) {
		return "input"
	}
	if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(absolute)
}
