package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/credential"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/rescue"
)

// Options say how a command's calls are replayed.
type Options struct {
	// Plugin has been started before.
	Plugin  provider.Plugin
	Written credential.Written
	// Secrets are the probe's credentials.
	Secrets []string
	// Timeout is how long a replayed call may take.
	Timeout  time.Duration
	Progress func(status string)
}

// Source has the exchanges of a command. It is a *Log or Cassettes.
type Source interface {
	// reelsFor returns those that may hold each test's answers, the likeliest first.
	reelsFor(ctx context.Context, tests []*Test) (map[*Test][]reel, error)
}

// reel is some exchanges to replay a test from.
type reel struct {
	// file is empty for a live run.
	file string
	open func() (*replay.Reel, error)
	// span gives the indexes of the exchanges that were sent between two times. It is nil for a cassette.
	span func(began, ended time.Time) (from, to int)
}

// Test is one acceptance test, or all the calls of a command that were made outside any.
type Test struct {
	Name   string
	Failed bool
	// Cassette is the file that it was paired with, if any.
	Cassette string
	// Calls are its distinct ones, in order.
	Calls []*Call
}

func (t *Test) onlyWrites() bool {
	return !slices.ContainsFunc(t.Calls, func(call *Call) bool { return !call.Call.Operation.Writes() })
}

// Call is one that a test has made, with what came of its replay.
type Call struct {
	*provider.Made
	transcript *provider.Transcript
	// Entry is nil unless it gave its recorded answer again. Why then says what it did, without a value.
	Entry *recording.Entry
	Why   string
	// Unrecorded names the request that had no recorded answer, if that is why.
	Unrecorded string
	// IsSilent is set if it made no request, and nothing suggests that one went past drift.
	IsSilent bool
}

// Tests divides what relays have heard. unnamed is the name for what was heard outside any test.
func Tests(heard []provider.Heard, unnamed string) []*Test {
	byName := map[string]*Test{}
	for _, h := range heard {
		name := cmp.Or(h.Test, unnamed)
		if byName[name] == nil {
			byName[name] = &Test{Name: name}
		}
		for _, made := range h.Calls {
			made.Call.Address = cmp.Or(made.Call.Address, made.Call.Label()+"."+name)
			byName[name].Calls = append(byName[name].Calls, &Call{Made: made, transcript: h.Transcript})
		}
	}
	tests := slices.SortedFunc(maps.Values(byName), func(a, b *Test) int { return strings.Compare(a.Name, b.Name) })
	for _, test := range tests {
		slices.SortStableFunc(test.Calls, func(a, b *Call) int { return a.Began.Compare(b.Began) })
		test.Calls = collect.DistinctBy(test.Calls, (*Call).identity)
	}
	return slices.DeleteFunc(tests, func(test *Test) bool { return len(test.Calls) == 0 })
}

// identity is the same for the reads that a test repeats at each of its steps.
func (c *Call) identity() string {
	if c.Call.Operation.Writes() {
		return fmt.Sprintf("%p", c)
	}
	parts := [][]byte{c.transcript.Settings.Config, c.Outcome.Prior.JSON(), c.Outcome.State.JSON()}
	if c.Call.Operation != provider.Read {
		parts = append(parts, c.Call.Config)
	}
	return fmt.Sprintf("%v %s %v %q", c.Call.Operation, c.Call.Type, c.Outcome.Status, parts)
}

// Record replays the tests, and returns the recording of their calls that gave their recorded answers.
func Record(ctx context.Context, tests []*Test, source Source, options Options) (*recording.Recording, error) {
	reels, err := source.reelsFor(ctx, tests)
	if err != nil {
		return nil, err
	}
	all := &sessions{Options: options, byKey: map[string]*session{}}
	var done atomic.Int64
	// A test that only writes, as when its first create panics, depends on another's read to show that this is safe.
	reading := slices.DeleteFunc(slices.Clone(tests), (*Test).onlyWrites)
	writing := slices.DeleteFunc(slices.Clone(tests), func(test *Test) bool { return !test.onlyWrites() })
	for _, batch := range [][]*Test{reading, writing} {
		group, stopped := errgroup.WithContext(ctx)
		group.SetLimit(2 * runtime.GOMAXPROCS(0)) // a replay waits as well as works
		for _, test := range batch {
			group.Go(func() error {
				defer func() { options.Progress(fmt.Sprintf("replayed %d of %d tests", done.Add(1), len(tests))) }()
				return rescue.Try(func() error { return all.sort(stopped, test, reels[test]) })
			})
		}
		if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return all.recordingOf(tests), nil
}

func (all *sessions) recordingOf(tests []*Test) *recording.Recording {
	var parts []*recording.Recording
	bySession := map[*recording.Session]*recording.Recording{}
	for _, test := range tests {
		for _, call := range test.Calls {
			if call.Entry == nil {
				continue
			}
			part := bySession[call.Entry.Session]
			if part == nil {
				part = &recording.Recording{Sessions: []*recording.Session{call.Entry.Session}, Secrets: all.Secrets}
				bySession[call.Entry.Session] = part
				parts = append(parts, part)
			} else {
				call.Entry.Setup = nil // one Configure stands for all
			}
			part.Entries = append(part.Entries, call.Entry)
		}
	}
	described := all.Plugin.Description()
	for _, s := range all.byKey {
		if part := bySession[s.Session]; part != nil {
			part.Secrets = append(credential.SecretsIn(part, s.live, described), s.withheld.StandIns...)
			part.FindPrivacy(described)
			s.withheld.ApplyAll(part.Exchanges())
		}
	}
	return recording.Join(parts...)
}
