package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/phrase"
)

func (m *Monitor) source(dir string) source.Source {
	s := source.Source{Dir: dir, Timeout: time.Duration(m.Config.SourceTimeout), Progress: m.Progress}
	s.Env = m.Config.Environment(nil)
	for _, t := range m.Config.Types {
		s.Overrides = append(s.Overrides, bind.Override{Contract: t.Contract, Type: t.Type})
	}
	return s
}

// judge gives the findings their impact. The source is loaded only if there is one to judge.
func (m *Monitor) judge(ctx context.Context, r *report.Report) {
	judged := slices.DeleteFunc(slices.Clone(r.Findings), func(f *finding.Finding) bool { return !source.Judges(f) })
	if m.Config.Source == "" || len(judged) == 0 {
		return
	}
	var questions []source.Question
	for _, f := range judged {
		questions = append(questions, source.Question{Event: f.Event, Changes: f.Changes})
	}
	verdicts, err := m.source(m.Config.Source).Judge(ctx, questions)
	r.Fail("", finding.About(finding.SourceSubject, "", err))
	for i, f := range judged {
		if verdicts[i].Impact != "" {
			f.ApplyVerdict(verdicts[i])
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool { return f.Rule == rules.OutOfRange && f.Impact != finding.DecodeError })
}

// Scan lists what the provider in dir trusts without a guard, ranked by what
// its snapshots and recordings have seen, and then by what its models allow.
func (m *Monitor) Scan(ctx context.Context, dir string) *report.Report {
	r := &report.Report{}
	var evidence []*schema.Set
	m.Progress("reading snapshots and recordings")
	if disk.IsDir(dir) {
		evidence = m.evidence(ctx, r, dir)
	}
	survey, err := m.source(dir).Scan(ctx, evidence)
	r.Fail("", err)
	r.Findings = survey.Findings()
	switch {
	case survey.Responses > 0:
		r.Notices = append(r.Notices, coverage(survey))
	case err == nil && len(r.Findings) == 0:
		r.Fail("", errors.New("nothing could be inspected, since no code here was seen to read a response; name the folder with the provider's go.mod"))
	case err == nil:
		r.Notices = append(r.Notices, "no code here was seen to read a response, so no field was inspected")
	}
	r.Probes = []report.Probe{{Name: "scan", Contracts: survey.Responses}}
	newIgnores(m.Config.Ignore).sortFindings(r)
	r.Findings = source.Rank(r.Findings)
	place(r, dir, dir)
	return r
}

func coverage(s source.Survey) string {
	return fmt.Sprintf("followed %d of %s to the end, and %d of the %s that the code reads, with no part going out of sight",
		s.Entries-s.Unfinished, phrase.Plural(s.Entries, "entry point"), s.Followed, phrase.Plural(s.Responses, "response"))
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

// addedHazards reports those of the newer checkout, under a probe's name.
func (m *Monitor) addedHazards(ctx context.Context, probe, oldDir, newDir string) *report.Report {
	r := &report.Report{}
	older, err := m.source(oldDir).Scan(ctx, nil)
	r.Fail("", err)
	if err != nil {
		return r
	}
	newer, err := m.source(newDir).Scan(ctx, nil)
	r.Fail("", err)
	if newer.Unfinished > 0 {
		r.Notices = append(r.Notices, coverage(newer))
	}
	r.Probes = []report.Probe{{Name: probe, Contracts: newer.Responses}}
	r.Findings = source.Added(probe, source.SitesByField(older.Hazards), newer.Hazards)
	newIgnores(m.Config.Ignore).sortFindings(r)
	place(r, newDir, newDir)
	return r
}
