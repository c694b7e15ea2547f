package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/git"
)

const fetchTimeout = config.Duration(10 * time.Minute)

// Checkout is the files of a git probe, at one commit. The caller removes it.
type Checkout struct {
	git.Remote
	Files []File

	probe *config.Probe
	// all are the paths in the commit.
	all []string

	mutex      sync.Mutex
	downloaded map[string]bool
}

// Checkout gets the files that a git probe names.
func (r *Runner) Checkout(ctx context.Context, probe *config.Probe) (*Checkout, error) {
	address := probe.Git.URL
	if local := r.config.Resolve(address); disk.IsDir(local) {
		address, _ = filepath.Abs(local) // fails only without a working folder
	}
	var checkout *Checkout
	err := r.retryGit(ctx, probe, func(ctx context.Context) error {
		remote, err := git.Fetch(ctx, r.config.Environment(probe), address, probe.Git.Branch)
		if err != nil {
			return fmt.Errorf("the repository could not be fetched (%w); check its url and branch", err)
		}
		checkout = &Checkout{Remote: remote, probe: probe, downloaded: map[string]bool{}}
		err = checkout.download(ctx, probe.Git.Files)
		if err != nil {
			remote.Remove()
		}
		return err
	})
	return checkout, err
}

// retryGit gives each try the probe's timeout.
func (r *Runner) retryGit(ctx context.Context, probe *config.Probe, try func(context.Context) error) error {
	timeout := cmp.Or(probe.Timeout, fetchTimeout)
	tooSlow := fmt.Errorf("it took more than %s; raise the probe's timeout", timeout)
	return r.Retry(ctx, probe, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout), tooSlow)
		defer cancel()
		return try(ctx)
	})
}

func (c *Checkout) download(ctx context.Context, patterns []string) error {
	all, err := c.Remote.Files(ctx)
	if err != nil {
		return err
	}
	c.all = all
	var wanted []string
	for i, pattern := range patterns {
		pattern = path.Clean(strings.TrimPrefix(filepath.ToSlash(pattern), "/"))
		matches := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !isSelected(pattern, name) })
		if len(matches) == 0 {
			return finalError(fmt.Sprintf("no file of commit %.7s matches %s; see where it has moved", c.Commit, patterns[i]))
		}
		wanted = append(wanted, matches...)
	}
	wanted = collect.SortedUnion(wanted)
	for _, name := range wanted {
		file := File{Name: name, Relative: name, Named: slices.Contains(patterns, name), checkout: c}
		c.Files = append(c.Files, file)
		c.downloaded[name] = true
	}
	return c.Download(ctx, wanted)
}

// isSelected takes a pattern for a file, a folder or a glob.
func isSelected(pattern, name string) bool {
	isInFolder := pattern == "." || strings.HasPrefix(name, pattern+"/")
	return pattern == name || isInFolder || doublestar.MatchUnvalidated(pattern, name)
}

// openInCommit resolves a reference against a file of a repository, which can never name a local file.
func (r *Runner) openInCommit(ctx context.Context, f File, reference string) ([]byte, error) {
	if IsURL(reference) {
		return r.openAnywhere(ctx, "", reference)
	}
	name := f.Beside(reference)
	if path.IsAbs(reference) || !filepath.IsLocal(name) {
		return nil, errors.New("it lies outside the repository")
	}
	if err := r.downloadPart(ctx, f.checkout, name); err != nil {
		return nil, err
	}
	return readPart(filepath.Join(f.checkout.Dir, name))
}

// downloadPart also gets the data files beside the one that is asked for, since each download is a round trip.
func (r *Runner) downloadPart(ctx context.Context, c *Checkout, name string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.downloaded[name] {
		return nil
	}
	if !slices.Contains(c.all, name) {
		return fmt.Errorf("commit %.7s has no such file", c.Commit)
	}
	var wanted []string
	for _, other := range c.all {
		isNeighbour := path.Dir(other) == path.Dir(name) && IsDataFile(other) && !c.downloaded[other]
		if other == name || isNeighbour {
			wanted = append(wanted, other)
		}
	}
	download := func(ctx context.Context) error { return c.Download(ctx, wanted) }
	if err := r.retryGit(ctx, c.probe, download); err != nil {
		return err
	}
	for _, each := range wanted {
		c.downloaded[each] = true
	}
	return nil
}
