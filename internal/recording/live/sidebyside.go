package live

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// When calls run side by side, nothing says which of them made a request. So their exchanges are gathered as one,
// and the calls are then replayed in turn, which gives each its own. A call that fails, meets a fault or
// does not replay is made again by itself, where what it met is known.

// parallelism is that of Terraform, which APIs are used to.
const parallelism = 10

// isSlowFor reports whether some more calls like this one would wait longer than it takes to start a provider again.
func (a *attempt) isSlowFor(remaining int) bool {
	const worthIt = 2 * time.Second
	isSound := a.Outcome.Succeeded() && a.Unchecked == nil
	waited := a.calls.waited - a.setupWait
	return isSound && remaining > 1 && waited*time.Duration(remaining) > worthIt
}

// batch is what came of some calls that were to run side by side.
type batch struct {
	sound []*attempt
	// doubtful are to be made again in turn. notMade were not begun, since the provider had stopped.
	doubtful, notMade []*provider.Call
}

// readSideBySide makes calls on a provider that is configured. earlier are its attempts so far.
func (r *Recorder) readSideBySide(ctx context.Context, calls []*provider.Call, earlier []*attempt) batch {
	r.options.Progress(fmt.Sprintf("reading %d resources side by side", len(calls)))
	r.calls.reset()
	outcomes := make([]provider.Outcome, len(calls))
	var stopped atomic.Bool
	var group errgroup.Group
	group.SetLimit(parallelism)
	begun := 0
	for begun < len(calls) && !stopped.Load() && ctx.Err() == nil {
		i := begun
		group.Go(func() error {
			return rescue.Do(func() {
				var hasStopped bool
				outcomes[i], hasStopped = r.readAndPlan(ctx, calls[i])
				if hasStopped {
					stopped.Store(true)
				}
			})
		})
		begun++
	}
	_ = group.Wait() // a call without an outcome is made again
	gathered := r.calls.readWhole().exchanges
	if stopped.Load() {
		r.Close()
	}

	var made []*provider.Made
	for i, call := range calls[:begun] {
		made = append(made, &provider.Made{Call: call, Outcome: outcomes[i]})
	}
	result := r.shareOut(ctx, made, gathered, earlier)
	result.notMade = calls[begun:]
	return result
}

// shareOut gives each of some calls that ran side by side its own among the gathered exchanges.
// With no earlier attempts, those of Configure are among them.
func (r *Recorder) shareOut(
	ctx context.Context, calls []*provider.Made, gathered []*traffic.Exchange, earlier []*attempt,
) batch {
	if len(gathered) > 0 && haveManyAlike(calls) {
		quick := r.startSorting(ctx, gathered, earlier)
		quick.models = map[string]*attempt{}
		if result := r.shareOutWith(ctx, quick, calls); quick.leftOver() == 0 {
			return result
		}
	}
	return r.shareOutWith(ctx, r.startSorting(ctx, gathered, earlier), calls)
}

// shareOutWith closes the sorter.
func (r *Recorder) shareOutWith(ctx context.Context, sorter *sorter, calls []*provider.Made) batch {
	var result batch
	defer sorter.close()
	for _, made := range calls {
		a := &attempt{Entry: &recording.Entry{Call: made.Call, Outcome: made.Outcome}, configured: true}
		a.isDiscovered = r.discovered[made.Call]
		isSorted := a.Outcome.Succeeded() && (r.isOffline || sorter.sort(ctx, a))
		if isSorted {
			a.calls.exchanges = a.Exchanges
			a.judge(r.options.Snapshot)
		}
		if isSorted && a.Unchecked == nil && !a.isWorthRepeating {
			result.sound = append(result.sound, a)
		} else {
			result.doubtful = append(result.doubtful, made.Call)
		}
	}
	sorter.sortPlans(ctx, result.sound)
	if len(result.sound) > 0 {
		result.sound[0].Setup = withoutRetried(sorter.setup, r.options.Snapshot)
	}
	return result
}
