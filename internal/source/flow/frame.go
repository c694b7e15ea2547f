package flow

import (
	"go/types"
	"hash/maphash"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program"
)

// frame is one function in one calling context. A shared frame serves every call with the same
// arguments. A private one serves one call, whose arguments point into the heap.
type frame struct {
	summary
	fn *ssa.Function
	// isOwn means that fn is the provider's.
	isOwn bool
	args  []value
	// context holds the caller's facts, for the parts that are behind the heap.
	context []fact
	callers []*frame
	depth   int
	// interpreter is nil once a shared frame has finished, since that never runs again.
	interpreter *interpreter
	// ranWith is how many atoms the arguments of a private frame reached when it last ran.
	ranWith int
	// isDead marks an operation of a client that the provider carries and does not use.
	isDead bool
	// reentered is set by a recursive call.
	reentered bool
	// abandoned is set if it was still running when its budget ran out.
	abandoned bool
}

// summary is what a caller takes from a frame.
type summary struct {
	results []value
	// implies holds what a true or successful result implies, and the opposite.
	implies map[bool]situation
	// inner holds the uses in a library, which its callers take for their own line.
	inner []Use
	// texts are the strings that it hands on, for telling which request it makes.
	texts []string
}

// withCallers lists the frame, and then all that lead to it, nearest first.
func (f *frame) withCallers() []*frame {
	all := []*frame{f}
	seen := map[*frame]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, caller := range all[i].callers {
			if !seen[caller] {
				seen[caller] = true
				all = append(all, caller)
			}
		}
	}
	return all
}

// functions lists the function of each frame in withCallers.
func (f *frame) functions() (functions []*ssa.Function) {
	for _, each := range f.withCallers() {
		functions = append(functions, each.fn)
	}
	return functions
}

// returnsResponse reports whether the first result is a decoded struct or list, which Terraform never asks for.
func (f *frame) returnsResponse() bool {
	if len(f.results) == 0 || types.IsInterface(f.fn.Signature.Results().At(0).Type()) {
		return false
	}
	returned := f.results[0]
	for _, a := range f.results[0].of(pointer, record) {
		returned = slices.Concat(returned, a.cell.contents)
	}
	return slices.ContainsFunc(returned, func(a atom) bool { return a.kind == part && !a.isPlain() })
}

// isLive reports whether an entry point uses the frame. It is false of one that was only
// tried, to see what a function returns, or that only dead code uses.
func (f *frame) isLive() bool {
	return slices.ContainsFunc(f.withCallers(), func(each *frame) bool { return each.depth == 0 && !each.isDead })
}

// frames makes the frames of an analysis, and keeps the stack of those that are running.
type frames struct {
	analysis *analysis
	stack    []*frame
	shared   map[sharedKey][]*frame
	seed     maphash.Seed
	// started holds the functions that have a frame, and called those whose results some caller has taken.
	started, called map[*ssa.Function]bool
	// transport holds the functions that ran out of steps while fetching. Only their summaries are used.
	transport map[*ssa.Function]bool
}

type sharedKey struct {
	fn       *ssa.Function
	argsHash uint64
}

func newFrames(s *analysis) *frames {
	return &frames{
		analysis:  s,
		shared:    map[sharedKey][]*frame{},
		seed:      maphash.MakeSeed(),
		started:   map[*ssa.Function]bool{},
		called:    map[*ssa.Function]bool{},
		transport: map[*ssa.Function]bool{},
	}
}

func (fs *frames) create(fn *ssa.Function) *frame {
	fs.started[fn] = true
	f := &frame{fn: fn, isOwn: fs.analysis.program.IsOwn(fn), depth: len(fs.stack)}
	f.results = make([]value, fn.Signature.Results().Len())
	f.interpreter = newInterpreter(fs.analysis.scopeOf(f))
	return f
}

func (fs *frames) run(f *frame, args []value) {
	f.args = args
	fs.stack = append(fs.stack, f)
	f.interpreter.run(args)
	fs.stack = fs.stack[:len(fs.stack)-1]
}

// share returns the one frame of a function with those arguments, and runs it if it is new.
func (fs *frames) share(fn *ssa.Function, args []value) *frame {
	key := sharedKey{fn: fn}
	for _, a := range slices.Concat(args...) {
		key.argsHash += maphash.Comparable(fs.seed, a)
	}
	for _, f := range fs.shared[key] {
		if !f.abandoned && sameArguments(f.args, args) {
			f.reentered = f.interpreter != nil
			return f
		}
	}
	f := fs.create(fn)
	fs.shared[key] = append(fs.shared[key], f)
	fs.run(f, args)
	f.interpreter = nil
	return f
}

func sameArguments(a, b []value) bool { return slices.EqualFunc(a, b, slices.Equal[value]) }

// isTooDeep reports whether a call of fn would pass the bound of the stack, or be its third one there.
func (fs *frames) isTooDeep(fn *ssa.Function) bool {
	running := 0
	for _, f := range fs.stack {
		if f.fn == fn {
			running++
		}
	}
	return len(fs.stack) >= maxStack || running > 1
}

// within runs a call into a library on a part of the budget, and reports whether it finished.
func (fs *frames) within(steps int, call func()) (finished bool) {
	work := fs.analysis.budget
	depth := len(fs.stack)
	spare := max(0, work.steps-steps)
	work.steps -= spare
	defer func() {
		// Any other panic is for the entry point to handle.
		if ranOutOfPart := !finished && spare > 0 && work.steps < 0; ranOutOfPart {
			_ = recover()
			fs.abandon(depth)
		}
		work.steps += spare
	}()
	call()
	return true
}

// abandon drops the frames that were running above some depth, so that none is taken for a summary.
func (fs *frames) abandon(depth int) {
	for _, f := range fs.stack[depth:] {
		f.abandoned = true
		if f.ranWith > 0 && !f.isOwn && fs.analysis.program.Can(f.fn, program.Fetches) {
			fs.transport[f.fn] = true
		}
	}
	fs.stack = fs.stack[:depth]
}
