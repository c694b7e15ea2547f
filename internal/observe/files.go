package observe

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/support/stream"
)

// files reads what the patterns name, leaving out the folder skip.
func (o *Observer) files(
	ctx context.Context, dir string, patterns []string, options document.Options, skip string,
) Observation {
	files, links, errs := probe.Find(dir, patterns, skip)
	seen := Observation{Errors: errs}
	for _, link := range links {
		seen.Notices = append(seen.Notices,
			link+": not inspected, being a link to a folder; name it itself to have it read")
	}
	files = seen.readSplitSnapshots(files)
	o.readFiles(ctx, &seen, files, options)
	return seen
}

// repository reads the files of a git probe.
func (o *Observer) repository(ctx context.Context, p *config.Probe, options document.Options) (seen Observation) {
	checkout, err := o.runner.Checkout(ctx, p)
	if err != nil {
		return failed(err)
	}
	defer checkout.Remove()
	o.readFiles(ctx, &seen, checkout.Files, options)
	for _, set := range seen.Sets {
		set.Commit = checkout.Commit
	}
	return seen
}

// readFiles adds what the files hold to seen, apart from those that are only parts of another.
func (o *Observer) readFiles(ctx context.Context, seen *Observation, files []probe.File, options document.Options) {
	var read Observation
	errs := o.readEach(ctx, &read, files, options)
	// A part is in no format, or looks like a response, so a clean read of one kind has met none.
	if len(read.Errors) > 0 || len(read.Sets) > 1 {
		if whole := o.withoutParts(ctx, seen, files, errs); len(whole) < len(files) {
			read = Observation{}
			o.readEach(ctx, &read, whole, options)
		}
	}
	if err := seen.add(read.Sets...); err != nil {
		seen.Errors = append(seen.Errors, err)
	}
	seen.Errors = append(seen.Errors, read.Errors...)
	seen.Notices = append(seen.Notices, read.Notices...)
}

// readEach uses every core, and returns each file's own error.
func (o *Observer) readEach(
	ctx context.Context, seen *Observation, files []probe.File, options document.Options,
) []error {
	// Files merge in their order, so that the result never depends on timing;
	// taking turns also keeps only a few of them in memory.
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	errs := make([]error, len(files))
	tests := probe.Tests(files)
	turn := make(chan struct{})
	close(turn)
	for i, f := range files {
		mine := turn
		next := make(chan struct{})
		turn = next
		group.Go(func() error {
			defer close(next)
			var sets []*schema.Set
			own := options
			own.File = f.Name
			own.Test = tests[i]
			read := decodeInto(&sets, labelOf(f), own)
			if f.IsDownload() {
				read = refusingErrors(read, nil)
			}
			err := rescue.Try(func() error { return o.runner.ReadFile(ctx, f, read) })
			<-mine
			if err == nil {
				err = rescue.Try(func() error { return seen.add(sets...) })
			}
			errs[i] = err
			return nil
		})
	}
	_ = group.Wait() // each error is kept with its file
	seen.addFailures(files, errs)
	return errs
}

// prose matches the names of documents, which may quote a recording without being one.
var prose = lazy.Regexp(`(?i)\.(?:md|markdown|rst|adoc)$`)

// addFailures passes over the README or script that lies among recordings,
// and says so.
func (seen *Observation) addFailures(files []probe.File, errs []error) {
	var skipped []string
	isManifest := seen.otherManifests(files, errs)
	for i, err := range errs {
		stray, isStray := errors.AsType[format.StrayError](err)
		if isStray {
			err = stray.Err
		}
		f := files[i]
		looksLikeInput := probe.IsDataFile(f.Name) || !isStray && !prose().MatchString(f.Name)
		switch {
		case err == nil:
		case f.Named || looksLikeInput && !isManifest(errs[i]):
			seen.Errors = append(seen.Errors, finding.About(finding.FileSubject, f.Name, stream.Locate(f.Name, err)))
		default:
			skipped = append(skipped, f.Name)
		}
	}
	if len(skipped) == 0 {
		return
	}
	notice := "not inspected, being in no format that drift reads: " + phrase.Few(skipped, mostNamed)
	if len(seen.Sets)+len(seen.Errors) == 0 {
		seen.Errors = append(seen.Errors, errors.New(notice))
	} else {
		seen.Notices = append(seen.Notices, notice)
	}
}

// labelOf names a plain file's contract.
func labelOf(f probe.File) schema.ID {
	if f.Relative == "" {
		return outputLabel
	}
	return schema.FileSort.Of(probe.Stem(f.Relative))
}
