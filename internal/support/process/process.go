// Package process starts programs so that none outlives its use, and none sees a variable that it was not given.
package process

import (
	"context"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/drift/drift/internal/support/disk"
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

// LookPath returns the file that a program with some environment and working folder would start for a name, or "".
func LookPath(name string, env Environment, dir string) string {
	folders := filepath.SplitList(env["PATH"])
	if name != filepath.Base(name) {
		folders = []string{""}
	}
	for _, folder := range folders {
		if found, err := exec.LookPath(disk.Resolve(dir, filepath.Join(folder, name))); err == nil && name != "" {
			return found
		}
	}
	return ""
}
