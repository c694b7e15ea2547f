package judge

import (
	"context"
	"slices"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/source/bind"
)

// Source returns the analysis of the provider's code in dir, as the configuration sets it up.
func (j *Judge) Source(dir string) source.Source {
	s := source.Source{Dir: dir, Timeout: time.Duration(j.config.SourceTimeout), Progress: j.progress}
	s.Env = j.config.Environment(nil)
	for _, t := range j.config.Types {
		s.Overrides = append(s.Overrides, bind.Override{Contract: t.Contract, Type: t.Type})
	}
	return s
}

// BySource gives a report's findings the impact that the configured source shows.
// The source is loaded only if there is one to judge.
func (j *Judge) BySource(ctx context.Context, r *report.Report) {
	var judged []*finding.Finding
	var questions []source.Question
	for _, f := range r.Findings {
		if source.Judges(f) {
			judged = append(judged, f)
			questions = append(questions, source.QuestionOf(f))
		}
	}
	if j.config.Source == "" || len(judged) == 0 {
		return
	}
	verdicts, err := j.Source(j.config.Source).Judge(ctx, questions)
	r.Fail("", err)
	canRun := slices.ContainsFunc(j.config.Probes, func(p config.Probe) bool { return p.RunsProviders() && !p.Off() })
	for i, f := range judged {
		if verdicts[i].Impact != "" {
			f.ApplyVerdict(verdicts[i])
		}
		if canRun {
			f.KeepFromBreaking()
		}
	}
	// A wider integer is a finding only where it no longer decodes.
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool {
		return f.Rule == rules.OutOfRange && f.Impact != finding.DecodeError
	})
}
