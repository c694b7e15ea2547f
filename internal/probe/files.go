package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

var (
	// dataExtension marks a file that must be readable, wherever it is found.
	dataExtension = regexp.MustCompile(`(?i)(?:\.(?:json|jsonl|ndjson|har|ya?ml|log|tfstate))(?:\.gz)?$`)
	serial        = regexp.MustCompile(`[-_. (]*\d+\)?$`)
)

// files reads what the patterns name, on every core, leaving out the folder skip.
func (r *Runner) files(ctx context.Context, dir string, patterns []string, options document.Options, skip string) Observation {
	var seen Observation
	var files []file
	for _, pattern := range patterns {
		found, err := findFiles(dir, pattern, skip)
		if err != nil {
			seen.Errors = append(seen.Errors, err)
		}
		files = append(files, found...)
	}
	slices.SortStableFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	files = slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name && a.url == b.url })

	// Files merge in their order, so that the result never depends on timing;
	// taking turns also keeps only a few of them in memory.
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	errs := make([]error, len(files))
	turn := make(chan struct{})
	close(turn)
	for i, f := range files {
		mine, next := turn, make(chan struct{})
		turn = next
		group.Go(func() error {
			defer close(next)
			sets, err := r.readFile(ctx, f, options)
			if <-mine; err == nil {
				err = seen.add(sets...)
			}
			errs[i] = err
			return nil
		})
	}
	_ = group.Wait() // each error is kept with its file
	seen.addFailures(files, errs)
	return seen
}

// addFailures passes over the README or script that lies among recordings,
// and says so.
func (o *Observation) addFailures(files []file, errs []error) {
	const mostNamed = 5
	var skipped []string
	for i, err := range errs {
		switch f := files[i]; {
		case err == nil:
		case f.named || dataExtension.MatchString(f.name):
			o.Errors = append(o.Errors, stream.Locate(f.name, err))
		default:
			skipped = append(skipped, f.name)
		}
	}
	if len(skipped) == 0 {
		return
	}
	if more := len(skipped) - mostNamed; more > 0 {
		skipped = append(skipped[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	notice := "not inspected, being in no format that drift reads: " + strings.Join(skipped, ", ")
	if len(o.Sets)+len(o.Errors) == 0 {
		o.Errors = append(o.Errors, errors.New(notice))
	} else {
		o.Notices = append(o.Notices, notice)
	}
}

func (r *Runner) readFile(ctx context.Context, f file, options document.Options) ([]*schema.Set, error) {
	if f.url != "" {
		return r.download(ctx, urlProbe(f.url), options)
	}
	if r.config.FollowRefs {
		options.Open = func(reference string) ([]byte, error) { return r.openBeside(ctx, filepath.Dir(f.name), reference) }
	}
	if f.name == standardInput {
		return format.Read(cancellable{ctx, r.stdin}, outputLabel, options)
	}
	opened, err := os.Open(f.name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer opened.Close()
	return format.Read(cancellable{ctx, opened}, label(f.relative), options)
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// label names a plain file's contract. Files that differ only in a number or
// an id are samples of one thing.
func label(relative string) schema.ID {
	dir, name := path.Split(dataExtension.ReplaceAllString(relative, ""))
	if name = serial.ReplaceAllString(name, "*"); schema.IsData(name) {
		name = "*"
	}
	return schema.FileSort.Of(dir + name)
}

// cancellable lets an interrupt end the reading of a long file.
type cancellable struct {
	ctx    context.Context //nolint:containedctx // io.Reader has no other way in
	source io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.source.Read(p)
}

// Instances reads the resources of a state file, or of standard input for "-".
func Instances(name string, stdin io.Reader) ([]state.Instance, error) {
	source := stdin
	if name != "-" {
		opened, err := os.Open(name)
		if err != nil {
			return nil, stream.Locate(name, withoutPath(err))
		}
		defer opened.Close()
		source = opened
	}
	instances, err := state.Instances(source)
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	return instances, nil
}
