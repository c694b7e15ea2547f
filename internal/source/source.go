// Package source connects a changed field to the lines of a provider that read it.
// It takes a checkout, and gives a verdict for each change (Judge), the fields that
// the code trusts (Scan), or the calls that it makes (Inventory). It works in layers:
//
//	program  loads only what a finding needs
//	model    says what a library's function does
//	wire     says how each codec fills Go types
//	flow     follows responses through the code, and records their uses
//	bind     finds the responses that a contract describes
//
// This package judges a change by those uses. It says zero-value or unread only
// where the codec is known, the analysis finished, and the value did not escape.
package source

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// Source is one provider's checkout, and how to analyse it.
type Source struct {
	Dir       string
	Overrides []bind.Override
	// Env is that of the go command.
	Env process.Environment
	// Timeout bounds all the work of one call.
	Timeout  time.Duration
	Progress func(string)
}

// analysis is one load of a part of the provider, analysed.
type analysis struct {
	program *program.Program
	flow    *flow.Result
	binder  *bind.Binder
	lines   map[string][]string
}

func (s Source) analyse(ctx context.Context, w *program.Workspace, roots *program.Roots) (*analysis, error) {
	p, err := w.Load(ctx, roots)
	if err != nil {
		return nil, err
	}
	a := &analysis{program: p, flow: flow.Analyse(ctx, p, wire.NewMappers(p)), lines: map[string][]string{}}
	a.binder = bind.New(a.flow.Origins, s.Overrides)
	return a, ctx.Err()
}

// analyseAll hands each part of the whole provider to use, from any goroutine.
func (s Source) analyseAll(ctx context.Context, w *program.Workspace, use func(*analysis)) error {
	const atOnce = 2 // each may take a gigabyte
	loads := w.Everything()
	broken := make([]error, len(loads))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, roots := range loads {
		group.Go(func() error {
			s.Progress(fmt.Sprintf("following responses through the provider, part %d of %d", i+1, len(loads)))
			return rescue.Try(func() error {
				a, err := s.analyse(ctx, w, roots)
				if err != nil {
					return err
				}
				use(a)
				broken[i] = a.program.Broken
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return cmp.Or(broken...)
}

// job works on a provider's packages, and gives each result as soon as it has it.
type job[T any] func(ctx context.Context, w *program.Workspace, give func(T)) error

// within runs work, and hands each of its results to take. It returns at the deadline or on
// cancellation even if the work is inside the type checker, which cannot be interrupted.
func within[T any](ctx context.Context, s Source, work job[T], take func(T)) error {
	tooSlow := fmt.Errorf("the analysis did not finish in %s; raise source_timeout", s.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, tooSlow)
	defer cancel()
	results := make(chan T)
	done := make(chan error, 1)
	give := func(result T) {
		select {
		case results <- result:
		case <-ctx.Done():
		}
	}
	go func() {
		done <- rescue.Try(func() error {
			s.Progress("finding the provider's packages, and downloading any that are missing")
			w, err := program.Open(ctx, s.Env, s.Dir)
			if err != nil {
				return err
			}
			return work(ctx, w, give)
		})
	}()
	for {
		select {
		case result := <-results:
			take(result)
		case err := <-done:
			return s.wrap(cmp.Or(context.Cause(ctx), err))
		case <-ctx.Done():
			return s.wrap(context.Cause(ctx))
		}
	}
}

func (s Source) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("source %s: %w", s.Dir, err)
}
