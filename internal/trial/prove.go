package trial

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
)

// Series is a recording, and a binary to replay it to.
type Series struct {
	Program   *estate.Program
	Recording *estate.Recording
	// Contracts are the recording's own.
	Contracts *schema.Set
	Timeout   time.Duration
	Progress  func(status string)
}

// Result is how the trials of one spot came out, at worst.
type Result struct {
	Spot
	At schema.Path
	finding.Verdict
	// Expected marks a resource that is dropped because its id is, which is how an API says that it is gone.
	Expected bool
}

// Crashes reports whether the provider panics, hangs or loses a resource that is still there.
func (r Result) Crashes() bool {
	return r.Impact == finding.Panic || r.Impact == finding.Hang || r.Impact == finding.Vanishes && !r.Expected
}

// Proof is what all trials of a series showed.
type Proof struct {
	Results []Result
	// Trials counts the replays behind them.
	Trials int
	// Failed are the reads whose unchanged replay fails, with that outcome.
	Failed []*estate.Read
	// Strayed are those in which the provider asks for something that was not recorded.
	Strayed []*estate.Read
}

// Prove tries every change on every field of the reads that wanted picks.
func (s Series) Prove(ctx context.Context, wanted func(*estate.Subject) bool) (Proof, error) {
	const spares = 2
	l := open(ctx, s.Program, s.Recording, s.Timeout, nil, spares)
	defer l.close()
	var reads []*estate.Read
	for _, read := range s.Recording.Reads {
		if wanted(read.Subject) && read.Unchecked() == nil {
			reads = append(reads, read)
		}
	}
	baselines, err := s.measure(ctx, l, reads)
	if err != nil {
		return Proof{}, err
	}
	var proof Proof
	var trials []planned
	var bases []*baseline
	plans := planner{contractOf: contractsOf(s.Contracts), tried: map[occasion]bool{}}
	for _, base := range baselines {
		switch replayed := *base.read; {
		case base.strayed:
			proof.Strayed = append(proof.Strayed, base.read)
		case !base.sound():
			replayed.Outcome = base.outcome
			proof.Failed = append(proof.Failed, &replayed)
		default:
			for _, trial := range plans.plan(base.read, base.exchanges(baselines, s.Recording)) {
				trials = append(trials, trial)
				bases = append(bases, base)
			}
		}
	}

	verdicts := make([]finding.Verdict, len(trials))
	var done atomic.Int64
	err = each(ctx, len(trials), func(ctx context.Context, i int) (err error) {
		verdicts[i], err = l.try(ctx, bases[i], trials[i].bodies())
		s.Progress(fmt.Sprintf("trial %d of %d, on %s", done.Add(1), len(trials), trials[i].Resource))
		return err
	})
	if err != nil {
		return proof, s.explain(err)
	}
	proof.Trials = len(trials)
	proof.Results = worstOf(trials, verdicts)
	return proof, nil
}

func (s Series) measure(ctx context.Context, l *lab, reads []*estate.Read) ([]*baseline, error) {
	s.Progress("replaying the reads unchanged")
	baselines := make([]*baseline, len(reads))
	err := each(ctx, len(reads), func(ctx context.Context, i int) (err error) {
		baselines[i], err = l.measure(ctx, reads[i])
		return err
	})
	return baselines, s.explain(err)
}

func (s Series) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the provider could not be started on the recording: %s", s.Program.Explain(err, s.Recording, s.Recording.Reads[0]))
}

func worstOf(trials []planned, verdicts []finding.Verdict) []Result {
	var results []Result
	index := map[Spot]int{}
	for i, trial := range trials {
		result := Result{trial.Spot, trial.path, verdicts[i], verdicts[i].Impact == finding.Vanishes && (trial.identifies || naming.IsIdentifier(trial.path))}
		known, seen := index[trial.Spot]
		switch {
		case !seen:
			index[trial.Spot] = len(results)
			results = append(results, result)
		case result.Impact.Compare(results[known].Impact) > 0:
			results[known] = result
		}
	}
	return results
}
