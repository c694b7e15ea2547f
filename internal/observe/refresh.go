package observe

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
)

// refresh has a provider read what the probe lists.
func (o *Observer) refresh(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	instances, err := o.instancesOf(ctx, p)
	if err != nil {
		return failed(err)
	}
	located, err := o.Provider(ctx, o.Config.ResolveProvider(p.Refresh.Provider), p.Timeout)
	if err != nil {
		return failed(err)
	}
	c := o.childOf(p)
	c.config = configInStack(p.Refresh, instances, located)
	if p.Refresh.Config != "" {
		c.config = jsontext.Value(p.Refresh.Config)
	}
	s, err := o.newSession(ctx, c, located, known, options)
	if err != nil {
		return failed(err)
	}
	seen := Observation{Errors: s.read(ctx, p.Refresh, instances, known)}
	o.conclude(&seen, p, []*liveSession{s})
	for _, set := range seen.Sets {
		set.Miskeyed = state.Miskeyed(instances)
	}
	if located.Description() != nil {
		seen.Notices = append(seen.Notices, o.otherAliases(p.Refresh, instances, located)...)
	}
	if p.Refresh.AllData {
		unreadable := s.noteUnreadable(&seen, known)
		for _, set := range seen.Sets {
			set.Unreadable = unreadable
		}
	}
	return seen
}

// read makes the calls, and returns why some were not made.
func (s *liveSession) read(ctx context.Context, spec *config.Refresh, instances []state.Instance, known Known) []error {
	defer s.Close()
	if err := s.Start(ctx); err != nil {
		return []error{s.explain(err, nil)}
	}
	calls, errs := listedCalls(spec, instances, s.provider)
	if spec.AllData {
		calls = append(calls, s.Discover(ctx, discoveryOf(spec, known), calls)...)
	}
	if len(calls)+len(errs) == 0 {
		return []error{errNothingToRead(spec)}
	}
	if err := s.Read(ctx, calls); err != nil {
		errs = append(errs, s.explain(err, nil))
	}
	return errs
}
