// Package process starts programs so that none outlives its use.
package process

import (
	"context"
	"os/exec"
	"time"
)

// Command is exec.CommandContext, but ends the program's children too.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	isolate(cmd)
	cmd.Cancel = func() error {
		Kill(cmd)
		return nil
	}
	// A child that keeps the output open must not hold drift up.
	cmd.WaitDelay = 2 * time.Second
	return cmd
}
