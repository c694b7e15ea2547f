package scan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/phrase"
)

// IsModule reports whether a folder is the top of a Go module.
func IsModule(dir string) bool { return disk.Exists(filepath.Join(dir, "go.mod")) }

// Run lists what the provider in dir trusts without a guard, ranked by what
// its snapshots and recordings have seen, and then by what its models allow.
func Run(ctx context.Context, observer *observe.Observer, j *judge.Judge, dir string) *report.Report {
	var evidence observe.Observation
	if disk.IsDir(dir) {
		evidence = observer.Evidence(ctx, dir)
	}
	r := evidence.Report("")
	survey, err := j.Source(dir).Scan(ctx, evidence.Sets)
	r.Fail("", err)
	findings := survey.Findings()
	switch {
	case survey.Responses > 0:
		r.Notices = append(r.Notices, howFar(survey))
	case err != nil:
	case len(findings) == 0:
		r.Fail("", errors.New("nothing could be inspected, since no code here was seen to read a response; "+
			"name the folder with the provider's go.mod"))
	default:
		r.Notices = append(r.Notices, "no code here was seen to read a response, so no field was inspected")
	}
	r.Probes = []report.Probe{{Name: "scan", Contracts: survey.Responses}}
	r.Add(j.Ignores.Apply(findings))
	r.Findings = source.Rank(r.Findings)
	judge.Locate(r, dir, dir)
	return r
}

// Added reports, under a probe's name, the unguarded uses that the newer of two checkouts adds.
func Added(ctx context.Context, j *judge.Judge, probe, oldDir, newDir string) *report.Report {
	r := &report.Report{}
	older, err := j.Source(oldDir).Scan(ctx, nil)
	if err != nil {
		r.Fail("", err)
		return r
	}
	newer, err := j.Source(newDir).Scan(ctx, nil)
	r.Fail("", err)
	if newer.Unfinished > 0 {
		r.Notices = append(r.Notices, howFar(newer))
	}
	r.Probes = []report.Probe{{Name: probe, Contracts: newer.Responses}}
	r.Add(j.Ignores.Apply(j.Source(newDir).Added(probe, older.Hazards, newer.Hazards)))
	judge.Locate(r, newDir, newDir)
	return r
}

// howFar says how much of the code the analysis covered.
func howFar(s source.Survey) string {
	return fmt.Sprintf("followed %d of %s to the end, and %d of the %s that the code reads, "+
		"with no part going out of sight",
		s.Entries-s.Unfinished, phrase.Plural(s.Entries, "entry point"), s.Followed, phrase.Plural(s.Responses, "response"))
}
