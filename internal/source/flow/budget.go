package flow

import (
	"context"
	"errors"
	"math"
)

// The bounds. What passes one escapes, or leaves its entry point unfinished.
const (
	// stepsPerEntry is the work that one entry point may take. A step is about one instruction.
	stepsPerEntry = 2_000_000
	// stepsPerLibraryCall is how much of that one call out of the provider may take. Past it, its arguments escape.
	stepsPerLibraryCall = 600_000
	// stepsPerRequest is how much a call that fetches may take on its own arguments, beyond its summary.
	stepsPerRequest = 20_000
	// atomsPerStep is how many comparisons of atoms count as one step.
	atomsPerStep = 16
	// maxPasses bounds the passes over a function with a loop, and maxStack the depth of calls.
	maxPasses = 16
	maxStack  = 48
	// maxAtoms bounds one value, and maxTexts the known strings in it. Joining compares each atom with each.
	maxAtoms = 600
	maxTexts = 128
	// maxRequests bounds the markers of one call.
	maxRequests = 16
	// maxGuards bounds the guards that one atom carries.
	maxGuards = 48
	// maxDepth bounds paths through recursive types.
	maxDepth = 24
	// maxTargets is the most implementations that a call of an unknown interface is followed to.
	maxTargets = 24
)

// budget is the work that the running entry point may still do.
type budget struct {
	ctx   context.Context
	steps int
}

var errOutOfWork = errors.New("the entry point is out of work or time")

// spend unwinds to the entry point, by a panic, once that is out of steps or the analysis is cancelled.
func (b *budget) spend(steps int) {
	b.steps -= steps
	if b.steps < 0 || b.ctx.Err() != nil {
		panic(errOutOfWork)
	}
}

// lift removes the bounds, for the little work that is left after the last entry point.
func (b *budget) lift() {
	b.ctx = context.WithoutCancel(b.ctx)
	b.steps = math.MaxInt
}
