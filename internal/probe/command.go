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
	"github.com/drift/drift/internal/support/process"
)

const commandTimeout = config.Duration(2 * time.Minute)

// Command runs a probe's own command.
func (r *Runner) Command(ctx context.Context, probe *config.Probe, read Consumer) error {
	return r.Output(ctx, probe, probe.Command, read)
}

// Output hands over a program's standard output. Its standard error and its
// arguments are never shown, since either may hold a secret.
func (r *Runner) Output(ctx context.Context, probe *config.Probe, command []string, read Consumer) error {
	timeout := cmp.Or(probe.Timeout, commandTimeout)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	// A command that was written as one string has its arguments in its first word.
	program, _, _ := strings.Cut(filepath.Base(command[0]), " ")
	cmd := process.Command(ctx, r.config.Environment(probe), command[0], command[1:]...)
	defer cmd.Kill()
	cmd.Dir = r.config.Dir()
	output, sink := io.Pipe()
	cmd.Stdout = sink
	if err := cmd.Start(); err != nil {
		cause := cmp.Or(errors.Unwrap(err), err) // the wrapper quotes the command
		return fmt.Errorf("%s: cannot start %s (%w); write the command as a list, such as [pulumi, stack, export], "+
			"and check PATH", probe.Where(), program, cause)
	}
	exit := make(chan error, 1)
	go func() {
		exit <- cmd.Wait()
		_ = sink.Close() // never fails
	}()

	readErr := read(Document{Reader: output})
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	_ = output.Close() // never fails
	cancel()
	exited, hasFailed := errors.AsType[*exec.ExitError](<-exit)
	switch {
	case timedOut:
		return fmt.Errorf("%s timed out after %s; raise the probe's timeout if it needs longer", program, timeout)
	case hasFailed && (exited.Exited() || readErr == nil): // if the reading failed first, drift itself ended it
		return fmt.Errorf("%s failed with %s; run it yourself to see its messages, which drift does not repeat",
			program, exited.ProcessState)
	case readErr != nil:
		return fmt.Errorf("the output of %s: %w", program, readErr)
	}
	return nil
}
