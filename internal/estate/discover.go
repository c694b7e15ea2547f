package estate

import (
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/schema"
)

// Discovery has a provider also read the data sources that need no argument. Many cannot be read in a
// given account, for want of a licence or a permission, so one counts only from the first time that it could.
type Discovery struct {
	// Known has the labels of those that a snapshot has seen read.
	Known map[string]bool
	// Explore also tries the others.
	Explore bool
}

// subjects returns the data sources to read beside the listed subjects. d may be nil.
func (d *Discovery) subjects(ctx context.Context, s *Session, listed []*Subject) (found []*Subject) {
	if d == nil {
		return nil
	}
	declared := s.program.declared.DataSourceSchemas
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		subject := &Subject{Address: "data." + name, Sort: schema.DataSort, Type: name}
		subject.tentative = !d.Known[subject.Label()]
		isListed := slices.ContainsFunc(listed, func(other *Subject) bool { return other.Kind() == subject.Kind() })
		if isListed || subject.tentative && !d.Explore || needsArgument(declared[name].Block) {
			continue
		}
		// A schema does not say that one of several arguments is needed.
		if arguments, err := encodeConfig(nil, declared[name].Block); err == nil && s.provider.ValidateData(ctx, name, arguments) == nil {
			found = append(found, subject)
		}
	}
	return found
}

func needsArgument(block *tfjson.SchemaBlock) bool {
	for _, attribute := range block.Attributes {
		if attribute.Required {
			return true
		}
	}
	for _, nested := range block.NestedBlocks {
		if nested.MinItems > 0 {
			return true
		}
	}
	return false
}

// keep adds a read to the recording, unless it was only tried and showed nothing to rely on.
func (r *Recording) keep(read *Read) {
	if read.Setup > 0 {
		r.setup = nil
	}
	if read.tentative && (read.Outcome.State == nil || len(read.Exchanges) == read.Setup) {
		if r.setup = append(r.setup, read.Exchanges[:read.Setup]...); read.Outcome.State == nil {
			r.Unreadable = append(r.Unreadable, read)
		}
		return
	}
	read.Exchanges, read.Setup = append(r.setup, read.Exchanges...), read.Setup+len(r.setup)
	r.Reads, r.setup = append(r.Reads, read), nil
}
