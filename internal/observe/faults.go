package observe

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// liveAnswer is a whole response, with as much of its body as an error can take.
type liveAnswer struct {
	traffic.Exchange
	// sample is what was inferred from it, and known what the snapshot has for its call and status, if anything.
	sample, known *schema.Contract
	redirected    bool
	sentToSignIn  bool
}

// doubt returns nil for an answer to compare, a probe.Suspect for one that is either
// a fault or a change of its endpoint, and a fault.Error for one that says nothing of the endpoint's shape.
func (a liveAnswer) doubt() error {
	tree := cmp.Or(a.sample.Root, a.sample.Markup)
	switch {
	case !schema.Status(a.Status).Succeeded():
		// The probe expects this status, but not for another reason than the status itself gives.
		if kind := fault.Of(a.Exchange); kind != fault.Of(traffic.Exchange{Status: a.Status}) {
			return a.unlessUsual(kind)
		}
		return nil
	case tree == nil:
		return a.doubtOpaque()
	case a.IsGraphQL() && hasGraphQLErrors(tree):
		return a.unlessUsual(cmp.Or(fault.Of(a.Exchange), fault.GraphQLErrors))
	}
	if kind := cmp.Or(fault.OfBody(a.Exchange), fault.Of(a.Exchange)); kind != fault.None {
		return a.unlessUsual(kind)
	}
	if a.known == nil || a.known.Root == nil || len(tree.Fields) == 0 {
		return nil
	}
	if a.known.Root.Values != nil || keepsAField(a.known.Root, tree) {
		return nil
	}
	kind := fault.OfUnknownShape(a.Exchange)
	switch {
	case kind != fault.None:
		return a.unlessUsual(kind)
	case a.sentToSignIn:
		return a.unlessUsual(fault.Page)
	case fault.IsLoneMessage(a.Exchange):
		return probe.Suspect{Fault: a.failure(fault.OnlyError)}
	}
	return nil
}

// keepsAField reports whether an answer still has content under one of the known keys.
func keepsAField(known, tree *schema.Node) bool {
	return slices.ContainsFunc(tree.FieldNames(), func(key string) bool {
		return known.Fields[key] != nil && tree.Fields[key].Types != schema.Null
	})
}

func (a liveAnswer) doubtOpaque() error {
	body := a.sample.Opaque
	known := cmp.Or(a.known, &schema.Contract{})
	isUsual := known.Opaque&body != 0 && (known.Root == nil || body == schema.EmptyBody)
	switch {
	case isUsual, body == schema.EmptyBody && a.Status != http.StatusOK:
		return nil
	case body == schema.EmptyBody:
		return probe.Suspect{Fault: a.failure(fault.Empty)}
	case body == schema.CutBody:
		// The connection held, so it is the API itself that stopped early.
		return probe.Suspect{Fault: a.failure(fault.Cut), Stands: true}
	case fault.IsNotice(a.Exchange):
		return a.failure(fault.Page)
	case body != schema.HTMLBody && known.Root == nil:
		return nil
	case a.redirected:
		return a.failure(fault.Page)
	}
	return probe.Suspect{Fault: a.failure(fault.Page)}
}

func (a liveAnswer) failure(kind fault.Kind) fault.Error {
	return fault.Error{Kind: kind, Status: a.Status}
}

func (a liveAnswer) unlessUsual(kind fault.Kind) error {
	if kind == fault.None || fault.IsUsual(a.Exchange, a.known) {
		return nil
	}
	return a.failure(kind)
}

// hasGraphQLErrors spots what other APIs would answer with a 4xx or 5xx. Each error leaves a hole in the data.
func hasGraphQLErrors(root *schema.Node) bool {
	errs := root.Child(schema.Field("errors"))
	data := root.Child(schema.Field("data"))
	return errs != nil && (errs.Elem != nil || len(errs.Fields) > 0 || data == nil || data.Types == schema.Null)
}
