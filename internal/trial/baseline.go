package trial

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/traffic"
)

var errNoSuchType = errors.New("this provider has no such type")

// baseline is the unchanged replay of one read.
type baseline struct {
	read    *estate.Read
	tape    *tape
	varies  map[place]bool
	outcome estate.Outcome
	strayed bool
	// everyTime holds the exchanges of a provider that has read before. It makes the others only once.
	everyTime map[*traffic.Exchange]bool
	// atFirst holds those of one that has only just been configured, whichever read they were recorded in.
	atFirst map[*traffic.Exchange]bool
	// unstable lists the attributes that differ from one replay to the next.
	unstable []string
}

// sound reports whether trials can be compared with the baseline.
func (b *baseline) sound() bool { return b.outcome.State != nil && !b.strayed }

// measure replays a read twice on one provider: just after it is configured, and again.
func (l *lab) measure(ctx context.Context, read *estate.Read) (*baseline, error) {
	base := &baseline{read: read, tape: newTape(read), varies: map[place]bool{}}
	b, err := l.take(ctx)
	if err != nil {
		return nil, err
	}
	for run := 0; run < 2 && (run == 0 || base.sound()); run++ {
		p := &playback{own: base.tape, changed: l.repaired, varies: base.varies, learning: true}
		outcome := l.read(ctx, b, read.Subject, p, run == 0)
		b.play(l.unchanged())
		if run == 0 {
			base.atFirst = p.served
			b.stale = false
		} else {
			base.unstable = differingAttributes(base.outcome.State, outcome.State)
		}
		base.outcome = outcome
		base.strayed = p.strayed
		base.everyTime = p.served
	}
	l.release(b, base.outcome)
	return base, ctx.Err()
}

// exchanges lists what the read is answered with: its own exchanges, and those
// that a provider asks once and that not every other read needs too.
func (b *baseline) exchanges(all []*baseline, recording *estate.Recording) []*traffic.Exchange {
	exchanges := slices.Clone(b.read.Exchanges)
	for _, other := range recording.Reads {
		for _, e := range other.Exchanges {
			if other != b.read && b.atFirst[e] && slices.ContainsFunc(all, func(base *baseline) bool { return !base.atFirst[e] }) {
				exchanges = append(exchanges, e)
			}
		}
	}
	return exchanges
}

// try replays the baseline's read with some responses changed.
func (l *lab) try(ctx context.Context, base *baseline, changed bodies) (finding.Verdict, error) {
	p := &playback{own: base.tape, changed: bodies{}, varies: base.varies}
	maps.Copy(p.changed, l.repaired)
	maps.Copy(p.changed, changed)
	targets := slices.Collect(maps.Keys(changed))
	once := slices.ContainsFunc(targets, func(e *traffic.Exchange) bool { return base.atFirst[e] && !base.everyTime[e] })
	outcome, err := l.replay(ctx, base.read.Subject, p, once)
	unknown := func(doubt string) finding.Verdict { return finding.Verdict{Impact: finding.Unknown, Doubt: doubt} }
	verdict := finding.Verdict{Impact: outcome.Impact(), Proven: true, Addresses: []string{base.read.Address}}
	switch {
	case p.strayed:
		return unknown("the provider then asks for something that was not recorded"), err
	case !slices.ContainsFunc(targets, func(e *traffic.Exchange) bool { return p.served[e] }):
		return unknown("the provider did not make this call again"), err
	case verdict.Impact == finding.Panic:
		verdict.Sites = l.program.Sites(outcome, base.read.Subject)
		verdict.Said = l.program.Explain(outcome.Err, l.recording, base.read)
	case verdict.Impact != "":
	default:
		verdict.Attributes = slices.DeleteFunc(differingAttributes(base.outcome.State, outcome.State), func(name string) bool { return slices.Contains(base.unstable, name) })
		switch {
		case len(verdict.Attributes) > 0:
			verdict.Impact = finding.ZeroValue
		case len(base.unstable) > 0:
			return unknown("the state differs from one unchanged replay to the next"), err
		default:
			verdict.Impact = finding.Unread
		}
	}
	return verdict, err
}

// differingAttributes names, in order, those in which two states differ.
func differingAttributes(a, b map[string]cty.Value) []string {
	var names attributeReporter
	cmp.Equal(a, b, cmp.Comparer(cty.Value.RawEquals), cmp.Reporter(&names))
	return names.differing
}

type attributeReporter struct {
	path      cmp.Path
	differing []string
}

func (r *attributeReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }
func (r *attributeReporter) PopStep()                   { r.path = r.path[:len(r.path)-1] }

func (r *attributeReporter) Report(result cmp.Result) {
	if attribute, ok := r.path.Index(1).(cmp.MapIndex); ok && !result.Equal() {
		r.differing = append(r.differing, attribute.Key().String())
	}
}
