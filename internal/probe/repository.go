package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/git"
	"github.com/drift/drift/internal/stream"
)

const fetchTimeout = config.Duration(10 * time.Minute)

// Checkout is the files of a git probe, at one commit. The caller removes it.
type Checkout struct {
	git.Remote
	Files []File
}

// Checkout gets the files that a git probe names.
func (r *Runner) Checkout(ctx context.Context, probe *config.Probe) (Checkout, error) {
	spec, timeout := probe.Git, cmp.Or(probe.Timeout, fetchTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout), fmt.Errorf("it took more than %s; raise the probe's timeout", timeout))
	defer cancel()
	address := spec.URL
	if local := r.config.Resolve(address); isDir(local) {
		address, _ = filepath.Abs(local) // fails only without a working folder
	}
	remote, err := git.Fetch(ctx, address, spec.Branch)
	if err != nil {
		return Checkout{}, fmt.Errorf("the repository could not be fetched (%w); check its url and branch", err)
	}
	checkout := Checkout{Remote: remote}
	if err := checkout.download(ctx, spec.Files); err != nil {
		remote.Remove()
		return Checkout{}, err
	}
	return checkout, nil
}

func (c *Checkout) download(ctx context.Context, patterns []string) error {
	all, err := c.Remote.Files(ctx)
	if err != nil {
		return err
	}
	var wanted []string
	for i, pattern := range patterns {
		pattern = path.Clean(strings.TrimPrefix(filepath.ToSlash(pattern), "/"))
		matches := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !isSelected(pattern, name) })
		if len(matches) == 0 {
			return fmt.Errorf("no file of commit %.7s matches %s; see where it has moved", c.Commit, patterns[i])
		}
		wanted = append(wanted, matches...)
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	for _, name := range wanted {
		c.Files = append(c.Files, File{Name: name, Relative: name, Named: slices.Contains(patterns, name), in: &c.Remote})
	}
	return c.Download(ctx, wanted)
}

// isSelected takes a pattern for a file, a folder or a glob.
func isSelected(pattern, name string) bool {
	return pattern == name || pattern == "." || strings.HasPrefix(name, pattern+"/") || doublestar.MatchUnvalidated(pattern, name)
}

// openInCommit resolves a reference against a file of a repository, which can never name a local file.
func (r *Runner) openInCommit(ctx context.Context, f File, reference string) ([]byte, error) {
	if IsURL(reference) {
		return r.openRemote(ctx, urlProbe(reference), reference)
	}
	name := path.Join(path.Dir(f.Name), reference)
	if path.IsAbs(reference) || !filepath.IsLocal(name) {
		return nil, errors.New("it lies outside the repository")
	}
	data, err := f.in.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	text, err := stream.Text(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(stream.Limit(text, maxDocument, "the document"))
}
