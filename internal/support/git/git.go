// Package git runs the user's own git, so that their credentials and mirrors apply. It writes the files of another
// commit, or of another repository, to a temporary folder, and never changes the user's tree or index.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/process"
)

// Repository is a working tree, or a folder in one.
type Repository struct {
	Dir string
	// Env is the environment of each command.
	Env process.Environment
	// own are drift's additions to it. Unlike those of Env, they may include locating variables.
	own process.Environment
}

// locating variables are set inside a hook, and would lead to another repository than the folder's.
var locating = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

// run returns a command's output. Its error is git's own first complaint.
func (r Repository) run(ctx context.Context, input string, args ...string) ([]byte, error) {
	inherited := r.Env.Where(func(name string) bool { return !slices.Contains(locating, name) })
	plain := process.Environment{"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
	cmd := process.Command(ctx, inherited.With(plain, r.own), "git", args...)
	defer cmd.Kill()
	var complaints bytes.Buffer
	cmd.Dir = r.Dir
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	switch {
	case err == nil:
		return output, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH; install it")
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	for line := range strings.Lines(complaints.String()) {
		level, complaint, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if level == "fatal" || level == "error" {
			return nil, errors.New("git says: " + complaint)
		}
	}
	return nil, fmt.Errorf("git failed: %w", err)
}

// line runs a command that prints one line.
func (r Repository) line(ctx context.Context, args ...string) (string, error) {
	output, err := r.run(ctx, "", args...)
	return strings.TrimSpace(string(output)), err
}

// names runs a command that prints names with a zero byte after each.
func (r Repository) names(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.run(ctx, "", args...)
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 }), err
}

// Ignores reports whether a file is kept out of the repository. Outside one, none is.
func (r Repository) Ignores(ctx context.Context, name string) bool {
	r.own = process.Environment{"GIT_LITERAL_PATHSPECS": "0"} // which this command refuses
	_, err := r.run(ctx, "", "check-ignore", "--quiet", "--", name)
	return err == nil
}
