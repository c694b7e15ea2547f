package estate

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/fault"
)

// Discovery has a provider also read the data sources that need no argument. Many cannot be read in a
// given account, for want of a licence or a permission. Those are passed over, unless they once could be.
type Discovery struct {
	// Known has the labels of those that a snapshot has seen read.
	Known map[string]bool
	// Skip lists the types that are not to be tried.
	Skip []string
	// Unreadable lists those that the account could not read when the snapshot was recorded.
	Unreadable []string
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
		isPassedOver := slices.Contains(d.Skip, name) || slices.Contains(d.Unreadable, name)
		if isListed || isPassedOver || needsArgument(declared[name].Block) {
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

// isUnreadable reports whether a data source that was never read has failed for want of an argument, a
// permission or a feature. A crash, an answer that it cannot decode, or a passing fault is no such reason.
func (r *Read) isUnreadable() bool {
	impact := r.Impact()
	if !r.tentative || r.unconfigured || impact == "" || r.Crash() != nil {
		return false
	}
	if met, ok := errors.AsType[fault.Error](r.unchecked); ok {
		return met.Kind == fault.Refused || met.Status == http.StatusNotImplemented
	}
	if missing, ok := errors.AsType[*net.DNSError](r.unchecked); ok {
		return missing.IsNotFound // the region does not have the service
	}
	if r.unchecked != nil {
		return !r.reached
	}
	last := r.Exchanges[len(r.Exchanges)-1]
	return impact != finding.DecodeError || !schema.Status(last.Status).Succeeded()
}

// WayOut is a clause for the error of a data source that nobody asked for by name. It is empty for any other subject.
func (s *Subject) WayOut() string {
	if !s.tentative {
		return ""
	}
	return "; if it always fails, list it under `skip_data`"
}

// keep adds a read to the recording, unless it was only tried and has nothing to show.
func (r *Recording) keep(read *Read) {
	if read.Setup > 0 {
		r.setup = nil
	}
	madeNoCall := read.tentative && read.Impact() == "" && len(read.Exchanges) == read.Setup
	if read.isUnreadable() {
		r.Unreadable = append(r.Unreadable, read)
	}
	if madeNoCall || read.isUnreadable() {
		r.setup = append(r.setup, read.Exchanges[:read.Setup]...)
		return
	}
	read.Exchanges = append(r.setup, read.Exchanges...)
	read.Setup += len(r.setup)
	r.Reads = append(r.Reads, read)
	r.setup = nil
}
