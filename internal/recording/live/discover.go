package live

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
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
}

// Discover returns the calls of the data sources to read beside the listed calls.
func (r *Recorder) Discover(ctx context.Context, discovery Discovery, listed []*provider.Call) []*provider.Call {
	var found []*provider.Call
	described := r.options.Plugin.Description()
	for _, id := range described.Types() {
		isListed := slices.ContainsFunc(listed, func(call *provider.Call) bool { return call.TypeID() == id })
		isWanted := id.Sort == schema.DataSort && !isListed && !slices.Contains(discovery.Skip, id.Subject)
		if !isWanted || described.Type(id).NeedsArgument {
			continue
		}
		// A schema does not say that one of several arguments is needed.
		if !r.driver.Run(ctx, &provider.Call{Operation: provider.ValidateData, Type: id.Subject}).Succeeded() {
			continue
		}
		call := &provider.Call{Operation: provider.ReadData, Type: id.Subject}
		call.Address = call.Label()
		r.discovered[call] = !discovery.Known[call.Label()]
		found = append(found, call)
	}
	return found
}

// IsDiscovered reports whether nobody asked for a call by name, and it has never succeeded.
func (r *Recorder) IsDiscovered(call *provider.Call) bool { return r.discovered[call] }

// isUnreadable reports whether a data source has failed for want of an argument, a permission or a
// feature. A crash, an answer that it cannot decode, or a passing fault is no such reason.
func (a *attempt) isUnreadable() bool {
	if !a.configured || a.Outcome.Succeeded() || a.Outcome.Stopped() {
		return false
	}
	if met, ok := errors.AsType[fault.Error](a.Unchecked); ok {
		return met.Kind == fault.Refused || met.Status == http.StatusNotImplemented
	}
	if missing, ok := errors.AsType[*net.DNSError](a.Unchecked); ok {
		return missing.IsNotFound // the region does not have the service
	}
	if a.Unchecked != nil {
		return !a.calls.any()
	}
	return a.Outcome.Impact() != finding.DecodeError || !schema.Status(a.last().Status).Succeeded()
}
