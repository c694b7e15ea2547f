package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/process"
	"github.com/drift/drift/internal/schema"
)

const commandTimeout = config.Duration(2 * time.Minute)

var outputLabel = schema.ID{Subject: "output"}

// command reads a program's standard output. Its standard error and its
// arguments are never shown, since either may hold a secret.
func (r *Runner) command(ctx context.Context, probe *config.Probe, options document.Options) Observation {
	timeout := cmp.Or(probe.Timeout, commandTimeout)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	program, _, _ := strings.Cut(filepath.Base(probe.Command[0]), " ")
	cmd := process.Command(ctx, probe.Command[0], probe.Command[1:]...)
	cmd.Dir = r.config.Dir()
	output, sink := io.Pipe()
	cmd.Stdout = sink
	if err := cmd.Start(); err != nil {
		return failed(fmt.Errorf("%s: cannot start %s (%w); write the command as a list, such as [pulumi, stack, export], and check PATH", probe.Where(), program, cmp.Or(errors.Unwrap(err), err)))
	}
	exit := make(chan error, 1)
	go func() {
		exit <- cmd.Wait()
		_ = sink.Close() // never fails
	}()

	sets, readErr := format.Read(output, outputLabel, options)
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	_ = output.Close() // never fails
	cancel()
	exitErr := <-exit
	process.Kill(cmd)
	switch exited, _ := errors.AsType[*exec.ExitError](exitErr); {
	case timedOut:
		return failed(fmt.Errorf("%s timed out after %s; raise the probe's timeout if it needs longer", program, timeout))
	case exited != nil && (exited.Exited() || readErr == nil):
		return failed(fmt.Errorf("%s failed with %s; run it yourself to see its messages, which drift does not repeat", program, exited.ProcessState))
	case readErr != nil:
		return failed(fmt.Errorf("the output of %s: %w", program, readErr))
	}
	return Observation{Sets: sets}
}
