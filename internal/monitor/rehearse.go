package monitor

import (
	"context"
	"time"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/rehearse"
	"github.com/drift/drift/internal/report"
)

// Rehearse tries a provider's state upgrade on the instances in a state file.
func (m *Monitor) Rehearse(ctx context.Context, provider, stateFile string, repeat int) *report.Report {
	r := &report.Report{}
	instances, err := observe.New(m.Config, m.Stdin).Instances(ctx, stateFile)
	if err != nil {
		r.Fail("", err)
		return r
	}
	m.Progress("starting the provider")
	// Whatever is no address is run as a binary, since the user named it as one.
	spec, _ := probe.ProviderFor(provider)
	located, err := probe.NewRunner(m.Config, m.Stdin).Locate(ctx, spec)
	if err != nil {
		r.Fail("", err)
		return r
	}
	defer located.Remove()
	rehearsal := rehearse.Rehearsal{Binary: located.Binary, Source: located.Source, Repeat: repeat, Timeout: time.Duration(m.Config.Timeout), Progress: m.Progress}
	r = rehearsal.Run(ctx, instances)
	place(r, "", stateFile)
	return r
}
