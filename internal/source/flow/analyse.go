package flow

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/flow/sink"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// analysis is what all frames share.
type analysis struct {
	program *program.Program
	mappers wire.Mappers
	sinks   *sink.Tracer

	budget *budget
	frames *frames
	heap   *heap
	guards *guardSets

	found Result
	// recorded holds the uses in found, and places counts its places.
	recorded map[Use]bool
	places   int
	// builders remembers sdkRules.buildsRequest.
	builders map[*ssa.Function]bool
	// costly holds the functions of libraries that ran out of steps, and are not tried again.
	costly map[*ssa.Function]bool
}

func newAnalysis(ctx context.Context, p *program.Program, mappers wire.Mappers) *analysis {
	work := &budget{ctx: ctx}
	s := &analysis{
		program:  p,
		mappers:  mappers,
		sinks:    sink.NewTracer(p),
		budget:   work,
		heap:     &heap{budget: work, globals: map[*ssa.Global]*cell{}},
		guards:   &guardSets{interned: map[string]*guardSet{}, learned: map[learning]*guardSet{}},
		recorded: map[Use]bool{},
		builders: map[*ssa.Function]bool{},
		costly:   map[*ssa.Function]bool{},
	}
	s.frames = newFrames(s)
	return s
}

// Analyse follows every response that the provider decodes. Once ctx ends, every entry point is unfinished.
func Analyse(ctx context.Context, p *program.Program, mappers wire.Mappers) *Result {
	s := newAnalysis(ctx, p, mappers)
	entered := s.enterAll()
	s.budget.lift()
	for _, f := range entered {
		if s.frames.called[f.fn] {
			continue // a caller has turned up since
		}
		// Unless it is dead, what it returns goes to a caller that is not loaded.
		f.isDead = f.returnsResponse() && s.program.IsUnused(f.fn)
		if !f.isDead {
			uses := &recorder{scope: s.scopeOf(f)}
			uses.output(slices.Concat(f.results...))
		}
	}
	s.found.Origins = slices.DeleteFunc(s.found.Origins, func(o *Origin) bool { return !o.frame.isLive() })
	return &s.found
}

// enterAll starts from each function that gets a response, and returns the frames of those that finished.
// Callers go first, since a function that is started without its arguments seems to hand its results to nobody.
func (s *analysis) enterAll() (entered []*frame) {
	anyFunction := func(*ssa.Function) bool { return true }
	for _, isDue := range []func(*ssa.Function) bool{s.isUncalled, s.callersHaveStarted, anyFunction} {
		for _, fn := range s.program.Functions {
			if s.frames.started[fn] || !s.getsResponse(fn) || !isDue(fn) {
				continue
			}
			if f, finished := s.enter(fn); finished {
				entered = append(entered, f)
			}
		}
	}
	return entered
}

func (s *analysis) isUncalled(fn *ssa.Function) bool { return len(s.program.Callers(fn)) == 0 }

func (s *analysis) callersHaveStarted(fn *ssa.Function) bool {
	isWaiting := func(caller *ssa.Function) bool { return !s.frames.started[caller] }
	return !slices.ContainsFunc(s.program.Callers(fn), isWaiting)
}

// getsResponse is also true of a function that decodes bytes from a caller that is not loaded.
func (s *analysis) getsResponse(fn *ssa.Function) bool {
	parses := s.program.Can(fn, program.Decodes) && s.isUncalled(fn) && !strings.HasPrefix(fn.Name(), "Unmarshal")
	return parses || s.program.Can(fn, program.Fetches|program.GetsRawValue)
}

// enter runs one entry point on its own budget. A fault of the analysis itself also costs only that entry point.
func (s *analysis) enter(fn *ssa.Function) (f *frame, finished bool) {
	s.found.Entries++
	s.budget.steps = stepsPerEntry
	defer func() {
		if cause := recover(); cause != nil {
			s.frames.abandon(0)
			s.frames.started[fn] = true
			s.found.Unfinished = append(s.found.Unfinished, fn)
		}
	}()
	s.budget.spend(0) // the analysis may have been cancelled
	return s.frames.share(fn, make([]value, len(fn.Params)+len(fn.FreeVars))), true
}

func (s *analysis) scopeOf(f *frame) *scope { return &scope{analysis: s, frame: f, fn: f.fn} }

func (s *analysis) nextPlaceID() int {
	s.places++
	return s.places
}
