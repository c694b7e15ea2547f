package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/support/process"
)

// Base is the commit that a working tree's change started from, written out to a temporary folder.
type Base struct {
	Commit string
	// Top is the top of the working tree, and Changed the files in it that differ from the commit.
	Top     string
	Changed []string
	scratch string
}

// BaseOf finds where the working tree left ref. The tree and its index stay as they are.
// The caller removes the result.
func (r Repository) BaseOf(ctx context.Context, ref string) (Base, error) {
	top, err := r.top(ctx)
	if err != nil {
		return Base{}, fmt.Errorf("this folder is in no git repository (%w); run it in a checkout", err)
	}
	r.Dir = top
	base := Base{Top: top}
	base.Commit, err = r.forkPoint(ctx, ref)
	if err != nil {
		return Base{}, err
	}
	base.Changed, err = r.changedSince(ctx, base.Commit)
	if err != nil {
		return Base{}, err
	}
	base.scratch, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return Base{}, err
	}
	if err := r.writeOut(ctx, base); err != nil {
		base.Remove()
		return Base{}, fmt.Errorf("%s could not be checked out: %w", ref, err)
	}
	return base, nil
}

// top returns the top of the working tree. Unlike git's own name for it, this one leads through the same links
// as the caller's paths.
func (r Repository) top(ctx context.Context) (string, error) {
	up, err := r.line(ctx, "rev-parse", "--show-cdup")
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(r.Dir, up))
}

// forkPoint returns the last commit that HEAD shares with ref.
func (r Repository) forkPoint(ctx context.Context, ref string) (string, error) {
	tip, err := r.line(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("this checkout has no commit %s; fetch it, or check out with a greater depth", ref)
	}
	if shared, err := r.line(ctx, "merge-base", tip, "HEAD"); err == nil {
		return shared, nil
	}
	return tip, nil // a shallow checkout does not know where they part
}

// changedSince lists the files that differ from a commit, and those that git does not know yet.
func (r Repository) changedSince(ctx context.Context, commit string) ([]string, error) {
	tracked, trackedErr := r.names(ctx, "diff", "--name-only", "-z", "--no-renames", commit, "--")
	untracked, untrackedErr := r.names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err := errors.Join(trackedErr, untrackedErr); err != nil {
		return nil, err
	}
	var changed []string
	for _, name := range slices.Concat(tracked, untracked) {
		changed = append(changed, filepath.Join(r.Dir, name))
	}
	return changed, nil
}

// writeOut fills the base's tree, through an index of its own.
func (r Repository) writeOut(ctx context.Context, base Base) error {
	r.own = process.Environment{"GIT_INDEX_FILE": filepath.Join(base.scratch, "index")}
	if _, err := r.run(ctx, "", "read-tree", base.Commit); err != nil {
		return err
	}
	_, err := r.run(ctx, "", "checkout-index", "--all", "--prefix="+base.Tree()+string(filepath.Separator))
	return err
}

// Tree is the folder that holds the commit's files.
func (b Base) Tree() string { return filepath.Join(b.scratch, "tree") }

// Path returns where the commit has a file of the working tree. A file outside that is the same for both.
func (b Base) Path(name string) string {
	absolute, _ := filepath.Abs(name) // fails only without a working folder
	relative, err := filepath.Rel(b.Top, absolute)
	if err == nil && filepath.IsLocal(relative) {
		return filepath.Join(b.Tree(), relative)
	}
	return name
}

// Remove deletes the folder again.
func (b Base) Remove() { _ = os.RemoveAll(b.scratch) } // only a temporary folder would stay
