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

// BaseOf finds where the working tree left ref. The tree and its index stay as they are. The caller removes the result.
func (r Repository) BaseOf(ctx context.Context, ref string) (base Base, err error) {
	up, err := r.line(ctx, "rev-parse", "--show-cdup")
	if err == nil {
		// Unlike git's own name for the top, this leads through the same links as the caller's paths.
		base.Top, err = filepath.Abs(filepath.Join(r.Dir, up))
	}
	if err != nil {
		return Base{}, fmt.Errorf("this folder is in no git repository (%w); run it in a checkout", err)
	}
	r.Dir = base.Top
	tip, err := r.line(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return Base{}, fmt.Errorf("this checkout has no commit %s; fetch it, or check out with a greater depth", ref)
	}
	base.Commit, err = r.line(ctx, "merge-base", tip, "HEAD")
	if err != nil {
		base.Commit = tip // a shallow checkout does not know where they part
	}
	tracked, trackedErr := r.names(ctx, "diff", "--name-only", "-z", "--no-renames", base.Commit, "--")
	untracked, untrackedErr := r.names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err := errors.Join(trackedErr, untrackedErr); err != nil {
		return Base{}, err
	}
	for _, name := range slices.Concat(tracked, untracked) {
		base.Changed = append(base.Changed, filepath.Join(base.Top, name))
	}
	base.scratch, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return Base{}, err
	}
	r.own = process.Environment{"GIT_INDEX_FILE": filepath.Join(base.scratch, "index")}
	_, err = r.run(ctx, "", "read-tree", base.Commit)
	if err == nil {
		_, err = r.run(ctx, "", "checkout-index", "--all", "--prefix="+base.Tree()+string(filepath.Separator))
	}
	if err != nil {
		base.Remove()
		return Base{}, fmt.Errorf("%s could not be checked out: %w", ref, err)
	}
	return base, nil
}

// Tree is the folder that holds the commit's files.
func (b Base) Tree() string { return filepath.Join(b.scratch, "tree") }

// Path returns where the commit has a file of the working tree. A file outside that is the same for both.
func (b Base) Path(name string) string {
	absolute, _ := filepath.Abs(name) // fails only without a working folder
	if relative, err := filepath.Rel(b.Top, absolute); err == nil && filepath.IsLocal(relative) {
		return filepath.Join(b.Tree(), relative)
	}
	return name
}

// Remove deletes the folder again.
func (b Base) Remove() { _ = os.RemoveAll(b.scratch) } // only a temporary folder would stay
