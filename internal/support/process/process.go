// Package process starts programs so that none outlives its use, and none sees a variable that it was not given.
package process

import (
	"context"
	"os/exec"
	"sync"
	"time"
)

// Group is a program together with the children that it starts.
type Group struct {
	*exec.Cmd
	end func()
}

// Command is exec.CommandContext, but gives the program only env, and ends its children too.
// The caller kills it, started or not.
func Command(ctx context.Context, env Environment, name string, args ...string) *Group {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = env.List()
	g := &Group{Cmd: cmd, end: sync.OnceFunc(isolate(cmd))}
	cmd.Cancel = func() error {
		g.Kill()
		return nil
	}
	// A child that keeps the output open must not hold drift up.
	cmd.WaitDelay = 2 * time.Second
	return g
}

// Kill ends whatever is left of the group. It may be called again.
func (g *Group) Kill() { g.end() }
