package prove

import (
	"cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/trial"
)

// evidence is what is known of the answers that an API gives.
type evidence struct {
	// recorded has the contracts that were tried, and shapes all that have been seen or published.
	recorded *schema.Set
	shapes   []*schema.Set
	// predictions has what the source says of a mutation, if there is a source.
	predictions predictions
}

// likelihoodOf also says which file has shown or allows the change, if one has.
func (e evidence) likelihoodOf(result trial.Result) (likelihood finding.Likelihood, because string) {
	set := result.AllowedBy(e.shapes)
	switch {
	case set != nil && set.Kind.Declared():
		return finding.Allowed, "allowed by " + set.File + set.Kind.Leniency()
	case set != nil:
		return finding.Seen, "seen in " + cmp.Or(set.File, "a recording")
	case e.isFarFetched(result):
		return finding.Unlikely, ""
	case e.isNullable(result):
		return finding.Nullable, ""
	}
	return finding.Possible, ""
}

func (e evidence) isFarFetched(result trial.Result) bool {
	isOfField := len(result.At) > 0 && result.At[len(result.At)-1].Kind == schema.FieldStep
	switch result.Event {
	case finding.Retyped, finding.NullElement:
		return true
	case finding.Null, finding.Absent:
		return !isOfField
	case finding.Empty:
		return !isOfField && !e.isList(result)
	}
	return false
}

// isList reports whether the changed value was one, which any API may send empty.
func (e evidence) isList(result trial.Result) bool {
	contract := e.recorded.Contracts[result.Contract]
	if contract == nil || contract.Root == nil {
		return false
	}
	n := contract.Root.At(result.At)
	return n != nil && n.Types.Has(schema.Array)
}

// isNullable reports whether the SDK expects a field to be missing. As with what has been seen, that says nothing of
// a value that the resource has set, unless the provider panics and so would for one that has not.
func (e evidence) isNullable(result trial.Result) bool {
	predicted := e.predictions[result.Mutation]
	isTelling := !result.IsEcho || result.Impact == finding.Panic
	return predicted != nil && predicted.IsNullable && isTelling && result.Event.Has(finding.Null|finding.Absent)
}
