package observe

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/cloudformation"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/format/openapi"
	"github.com/drift/drift/internal/format/samples"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/stream"
)

func (o *Observer) formatOf(ctx context.Context, f probe.File) (name document.Name) {
	if !f.IsOnDisk() {
		return ""
	}
	// Whoever reads the file reports why that fails.
	_ = o.runner.ReadFile(ctx, f, func(doc probe.Document) error {
		name = format.Identify(doc)
		return nil
	})
	return name
}

// PartsOf names the files that a model refers to, at any remove.
func (o *Observer) PartsOf(ctx context.Context, f probe.File) (names []string) {
	if name := o.formatOf(ctx, f); name != openapi.Format.Name && name != cloudformation.Format.Name {
		return nil
	}
	// Whoever reads the file reports why that fails.
	_ = o.runner.ReadFile(ctx, f, func(doc probe.Document) error {
		text, err := stream.Text(doc)
		if err != nil {
			return err
		}
		values, err := (&document.Document{Reader: text}).JSON()
		for _, root := range values {
			for _, part := range jsonschema.Parts(root, doc.Open) {
				names = append(names, f.Beside(part))
			}
		}
		return err
	})
	return names
}

// withoutParts leaves out the files that a model among them refers to, which are read through it.
// What is left over in a folder of such parts gets a note. errs are those of reading each file by itself.
func (o *Observer) withoutParts(ctx context.Context, seen *Observation, files []probe.File, errs []error) []probe.File {
	isPart := map[string]bool{}
	holdsParts := map[string]bool{}
	holdsModel := map[string]bool{}
	for i, f := range files {
		if errors.Is(errs[i], openapi.ErrNoOperation) {
			continue
		}
		for _, name := range o.PartsOf(ctx, f) {
			isPart[name] = true
			holdsParts[filepath.Dir(name)] = true
			holdsModel[filepath.Dir(f.Name)] = true
		}
	}
	var whole []probe.File
	var unused []string
	for i, f := range files {
		dir := filepath.Dir(f.Name)
		isLeftOver := !f.Named && holdsParts[dir] && !holdsModel[dir]
		switch {
		case !isPart[f.Name] && !isLeftOver, o.standsAlone(ctx, f, errs[i]):
			whole = append(whole, f)
		case !isPart[f.Name]:
			unused = append(unused, f.Name)
		}
	}
	if len(unused) > 0 {
		notice := "not inspected, being parts that no description refers to: " + phrase.Few(unused, mostNamed)
		seen.Notices = append(seen.Notices, notice)
	}
	return whole
}

// standsAlone reports whether a file has contracts of its own, as a description that another borrows from does.
func (o *Observer) standsAlone(ctx context.Context, f probe.File, err error) bool {
	formless := []document.Name{"", samples.Format.Name, samples.XMLFormat.Name}
	return !errors.Is(err, openapi.ErrNoOperation) && !slices.Contains(formless, o.formatOf(ctx, f))
}
