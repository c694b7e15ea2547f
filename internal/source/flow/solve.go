package flow

import (
	"context"
	"errors"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

// The bounds. What passes one escapes, or leaves its entry point unfinished.
const (
	// stepsPerEntry is the work that one entry point may take: about an instruction, or atomsPerStep comparisons, each.
	stepsPerEntry = 2_000_000
	// stepsPerLibraryCall is how much of that one call out of the provider may take. Past it, its arguments escape.
	stepsPerLibraryCall = 600_000
	// stepsPerRequest is how much a call that fetches may take on its own arguments, beyond its summary.
	stepsPerRequest = 20_000
	atomsPerStep    = 16
	maxPasses       = 16
	maxStack        = 48
	maxAtoms        = 600
	maxTexts        = 128
	maxGuards       = 48
	// maxDepth bounds paths through recursive types.
	maxDepth = 24
	// maxTargets is the most implementations that a call of an unknown interface is followed to.
	maxTargets = 24
)

// solver is what all frames share.
type solver struct {
	Result
	ctx     context.Context
	program *program.Program
	mappers wire.Mappers
	sinks   *sinks

	// shared holds the frames whose arguments do not point into the heap.
	shared map[sharedKey][]*frame
	// started holds the functions that have a frame, and called those whose results some caller has taken.
	started, called map[*ssa.Function]bool
	stack           []*frame
	entered         []*frame
	globals         map[*ssa.Global]*cell
	// builders remembers buildsRequest, and costly holds the functions of libraries that ran out of steps.
	builders, costly map[*ssa.Function]bool
	// transport holds those that fetch, and that did so on their arguments.
	transport map[*ssa.Function]bool

	recorded  map[Use]bool
	knowledge map[string]*knowledge
	learned   map[learning]*knowledge
	seed      maphash.Seed

	places, searches, steps int
	// lateWrites counts the writes to a cell that had been read already.
	lateWrites int
}

type sharedKey struct {
	fn   *ssa.Function
	args uint64
}

// Analyse follows every response that the provider decodes. Once ctx ends, every entry point is unfinished.
func Analyse(ctx context.Context, p *program.Program, mappers wire.Mappers) *Result {
	s := &solver{
		ctx: ctx, program: p, mappers: mappers, sinks: newSinks(p), seed: maphash.MakeSeed(),
		shared: map[sharedKey][]*frame{}, started: map[*ssa.Function]bool{}, called: map[*ssa.Function]bool{}, globals: map[*ssa.Global]*cell{},
		builders: map[*ssa.Function]bool{}, costly: map[*ssa.Function]bool{}, transport: map[*ssa.Function]bool{},
		recorded: map[Use]bool{}, knowledge: map[string]*knowledge{}, learned: map[learning]*knowledge{},
	}
	isUncalled := func(fn *ssa.Function) bool { return len(p.Callers(fn)) == 0 }
	// A function is started from nothing only if no caller has given it its
	// arguments, since without them its results would seem to go nowhere.
	for _, due := range []func(*ssa.Function) bool{
		isUncalled,
		func(fn *ssa.Function) bool {
			return !slices.ContainsFunc(p.Callers(fn), func(caller *ssa.Function) bool { return !s.started[caller] })
		},
		func(*ssa.Function) bool { return true },
	} {
		for _, fn := range p.Functions {
			parses := p.Can(fn, program.Decodes) && isUncalled(fn) && !strings.HasPrefix(fn.Name(), "Unmarshal")
			if !s.started[fn] && (parses || p.Can(fn, program.Fetches|program.GetsRawValue)) && due(fn) {
				s.enter(fn)
			}
		}
	}
	for _, f := range s.entered {
		// What it returns goes to a caller that is not loaded, unless one has turned up since.
		s.ctx = context.WithoutCancel(ctx)
		s.steps = math.MaxInt
		f.at = nil
		if !s.called[f.fn] {
			f.output(slices.Concat(f.results...))
		}
	}
	s.Origins = slices.DeleteFunc(s.Origins, func(o *Origin) bool { return !o.frame.isLive(map[*frame]bool{}) })
	return &s.Result
}

// enter runs one entry point on its own budget. A fault of the analysis itself also costs only that entry point.
func (s *solver) enter(fn *ssa.Function) {
	s.Entries = s.Entries + 1
	s.steps = stepsPerEntry
	defer func() {
		if cause := recover(); cause != nil {
			s.abandon(0)
			s.Unfinished = append(s.Unfinished, fn)
			s.started[fn] = true
		}
	}()
	s.spend(0)
	s.entered = append(s.entered, s.sharedFrame(fn, make([]value, len(fn.Params)+len(fn.FreeVars))))
}

// withinSteps runs a call into a library on a part of the budget, and reports whether it finished.
func (s *solver) withinSteps(steps int, call func()) (finished bool) {
	depth := len(s.stack)
	spare := max(0, s.steps-steps)
	s.steps -= spare
	defer func() {
		if finished || spare == 0 || s.steps >= 0 {
			s.steps += spare // anything but running out of this part is the entry point's to handle
			return
		}
		_ = recover()
		s.abandon(depth)
		s.steps += spare
	}()
	call()
	return true
}

// abandon drops the frames that were running above some depth, so that none is taken for a summary.
func (s *solver) abandon(depth int) {
	for _, f := range s.stack[depth:] {
		f.abandoned = true
		s.transport[f.fn] = s.transport[f.fn] || f.ranWith > 0 && !s.program.IsOwn(f.fn) && s.program.Can(f.fn, program.Fetches)
	}
	s.stack = s.stack[:depth]
}

var errOutOfWork = errors.New("the entry point is out of work or time")

// spend unwinds to the entry point once that is out of steps, or the analysis is cancelled.
func (s *solver) spend(steps int) {
	s.steps -= steps
	if s.steps < 0 || s.ctx.Err() != nil {
		panic(errOutOfWork)
	}
}

// sharedFrame returns the one frame of a function with those arguments, which is its summary.
func (s *solver) sharedFrame(fn *ssa.Function, args []value) *frame {
	key := sharedKey{fn: fn}
	for _, a := range slices.Concat(args...) {
		key.args += maphash.Comparable(s.seed, a)
	}
	for _, f := range s.shared[key] {
		if !f.abandoned && sameArguments(f.args, args) {
			f.reentered = f.activation != nil
			return f
		}
	}
	f := s.newFrame(fn)
	s.shared[key] = append(s.shared[key], f)
	f.run(args)
	f.activation = nil // it never runs again
	return f
}

func sameArguments(a, b []value) bool { return slices.EqualFunc(a, b, slices.Equal[value]) }
