package trial

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// Inquiry tries findings on a recording, each by itself.
type Inquiry struct {
	Series
	// Own are the findings of the recording itself, which its answers already show.
	// Foreign are those of other probes.
	Own, Foreign []*finding.Finding
	// Upstream reaches the API, only to finish a live read that a change cut short.
	Upstream http.RoundTripper

	contractOf func(*traffic.Exchange) *schema.Contract
}

// hearing is one finding, tried on one read.
type hearing struct {
	finding *finding.Finding
	read    *estate.Read
	changed bodies
	// reached holds the indexes of the finding's changes that the read has a place for.
	reached []int
	verdict finding.Verdict
}

// Judge gives a verdict to each finding that some read has a place for. It
// returns the reads that failed on the live API and that no finding explains.
func (q *Inquiry) Judge(ctx context.Context) (unexplained []*estate.Read, err error) {
	q.contractOf = contractsOf(q.Contracts)
	failed := slices.DeleteFunc(slices.Clone(q.Recording.Reads), func(read *estate.Read) bool { return !read.Failed() })
	// A new key is harmless unless a decoder is strict, so it is suspected only after a failure.
	q.Own = slices.DeleteFunc(slices.Clone(q.Own), func(f *finding.Finding) bool { return f.Event == finding.Appeared && len(failed) == 0 })
	hearings := q.hearings()
	if len(hearings) > 0 {
		hearings, err = q.hear(ctx, failed)
	}
	if err != nil {
		return failed, err
	}
	for _, f := range slices.Concat(q.Own, q.Foreign) {
		settle(f, slices.DeleteFunc(slices.Clone(hearings), func(h *hearing) bool { return h.finding != f }))
	}
	return slices.DeleteFunc(failed, func(read *estate.Read) bool {
		return slices.ContainsFunc(hearings, func(h *hearing) bool {
			return h.read == read && h.verdict.Impact.Fails() && slices.Contains(q.Own, h.finding)
		}) || q.explainedByAnswer(read)
	}), nil
}

// explainedByAnswer gives a live failure to a finding about a whole answer, such as its status.
func (q *Inquiry) explainedByAnswer(read *estate.Read) bool {
	for _, f := range q.Own {
		if len(f.Path) == 0 && f.Severity > finding.Info && slices.ContainsFunc(read.Exchanges, func(e *traffic.Exchange) bool {
			return slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return q.isOwn(id, e) })
		}) {
			f.ApplyVerdict(q.LiveVerdict(read))
			return true
		}
	}
	return false
}

// LiveVerdict describes a read that failed by itself.
func (s Series) LiveVerdict(read *estate.Read) finding.Verdict {
	verdict := finding.Verdict{Impact: read.Impact(), Proven: true, Addresses: []string{read.Address}, Sites: s.Program.Sites(read.Outcome, read.Subject)}
	if read.Err != nil {
		verdict.Said = s.Program.Explain(read.Err, s.Recording, read)
	}
	return verdict
}

func (q *Inquiry) isOwn(id schema.ID, e *traffic.Exchange) bool {
	contract := q.contractOf(e)
	return contract != nil && id.Status == contract.ID.Status && Covers(contract.ID, schema.Responses, id) && Covers(id, schema.Responses, answered(e))
}

// repaired returns an exchange's body without the changes of the recording's own
// findings, apart from except, which may be nil; and which changes of except it shows.
func (q *Inquiry) repaired(e *traffic.Exchange, except *finding.Finding) (body []byte, reached []int) {
	body = e.Body
	for _, f := range q.Own {
		for i, change := range f.Changes {
			if !q.isOwn(change.Contract, e) {
				continue
			}
			switch undone := undo(body, f.Event, change); {
			case undone == nil:
			case f == except:
				reached = append(reached, i)
			default:
				body = undone
			}
		}
	}
	return body, reached
}

func (q *Inquiry) inflicted(e *traffic.Exchange, f *finding.Finding) (body []byte, reached []int) {
	contract := q.contractOf(e)
	if contract == nil {
		return nil, nil
	}
	body, _ = q.repaired(e, nil)
	for i, change := range f.Changes {
		if Covers(change.Contract, f.Kind, answered(e)) {
			if changed := inflict(body, f.Event, change, contract.Root); changed != nil {
				body = changed
				reached = append(reached, i)
			}
		}
	}
	return body, reached
}

func (q *Inquiry) hearings() (hearings []*hearing) {
	add := func(f *finding.Finding, reshape func(*traffic.Exchange, *finding.Finding) ([]byte, []int)) {
		for _, read := range q.Recording.Reads {
			h := &hearing{finding: f, read: read, changed: bodies{}}
			for _, e := range read.Exchanges {
				covered := slices.ContainsFunc(f.Contracts, func(id schema.ID) bool { return Covers(id, f.Kind, answered(e)) })
				if !covered || f.Event == 0 || read.Unchecked() != nil {
					continue
				}
				if body, reached := reshape(e, f); reached != nil {
					h.changed[e] = body
					h.reached = append(h.reached, reached...)
				}
			}
			if h.reached != nil {
				hearings = append(hearings, h)
			}
		}
	}
	for _, f := range q.Own {
		add(f, q.repaired)
	}
	for _, f := range q.Foreign {
		add(f, q.inflicted)
	}
	return hearings
}

func (q *Inquiry) hear(ctx context.Context, failed []*estate.Read) ([]*hearing, error) {
	repaired := bodies{}
	for _, read := range q.Recording.Reads {
		for _, e := range read.Exchanges {
			repaired[e], _ = q.repaired(e, nil)
		}
	}
	l := open(ctx, q.Program, q.Recording, q.Timeout, repaired, 1)
	defer l.close()
	for _, read := range failed {
		if read.Unchecked() != nil {
			continue // it panicked on a fault, and no change cut it short
		}
		if err := q.complete(ctx, l, read); err != nil {
			return nil, q.explain(err)
		}
	}
	hearings := q.hearings()
	var reads []*estate.Read
	for _, h := range hearings {
		if !slices.Contains(reads, h.read) {
			reads = append(reads, h.read)
		}
	}
	baselines, err := q.measure(ctx, l, reads)
	if err != nil {
		return nil, err
	}
	q.Progress("trying each change by itself")
	return hearings, q.explain(each(ctx, len(hearings), func(ctx context.Context, i int) (err error) {
		h := hearings[i]
		if base := baselines[slices.Index(reads, h.read)]; base.sound() {
			h.verdict, err = l.try(ctx, base, h.changed)
		} else {
			h.verdict = finding.Verdict{Impact: finding.Unknown, Doubt: "the read does not replay without the change"}
		}
		// The live read has the change too, so at the least it does not fail on it.
		if h.verdict.Impact == finding.Unknown && h.read.Impact() == "" && slices.Contains(q.Own, h.finding) {
			h.verdict = finding.Verdict{Impact: finding.ZeroValue, Proven: true, Addresses: []string{h.read.Address}}
		}
		return err
	}))
}

// complete records the requests that a live read would have gone on to make, had it not failed.
func (q *Inquiry) complete(ctx context.Context, l *lab, read *estate.Read) error {
	var mutex sync.Mutex
	var rest []*traffic.Exchange
	_, err := l.replay(ctx, read.Subject, &playback{own: newTape(read), changed: l.repaired, complete: proxy.Capture{
		Next: q.Upstream, Failed: func(traffic.Request, error) {}, // the replay will then stray
		Saw: func(e traffic.Exchange) {
			mutex.Lock()
			defer mutex.Unlock()
			rest = append(rest, &e)
		},
	}}, false)
	mutex.Lock()
	defer mutex.Unlock()
	read.Exchanges = append(read.Exchanges, rest...)
	return err
}

// settle gives a finding its worst verdict. A harmless one speaks only for the places that were tried.
func settle(f *finding.Finding, hearings []*hearing) {
	var worst finding.Verdict
	reached := map[int]bool{}
	doubt := ""
	for _, h := range hearings {
		worst = worst.Worst(h.verdict)
		doubt = cmp.Or(doubt, h.verdict.Doubt)
		for _, i := range h.reached {
			reached[i] = true
		}
	}
	switch {
	case len(hearings) == 0 || f.Event == finding.Appeared && !worst.Impact.Fails():
		return
	case !worst.Impact.Fails() && slices.ContainsFunc(f.Changes, func(c finding.Change) bool { return c.Sent }):
		worst = finding.Verdict{Impact: finding.Unknown, Doubt: finding.SentDoubt}
	case (doubt != "" || len(reached) < len(f.Changes)) && !worst.Impact.Fails():
		worst = finding.Verdict{Impact: finding.Unknown, Doubt: cmp.Or(doubt, "the reads that were run survive it, but it also shows where none was")}
	}
	f.ApplyVerdict(worst)
}
