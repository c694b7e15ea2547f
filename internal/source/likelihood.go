package source

import (
	"go/types"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/ssaform"
)

// isNullable reports whether a decoded type is one that an SDK gives to a value which may be missing.
func isNullable(t types.Type) bool { return t != nil && (ssaform.IsPointer(t) || types.IsInterface(t)) }

// likelihoodByCode is how likely a use is to panic, where no recording or model says.
func likelihoodByCode(u flow.Use) finding.Likelihood {
	place := u.Place()
	isField := len(place.Path) > 0 && place.Path[len(place.Path)-1].Kind == schema.FieldStep
	needsValue := u.Kind == flow.Deref || u.Kind == flow.Assert
	switch {
	case place.Origin.Host != "" || !needsValue:
		return finding.Possible
	case !isField || !u.Exposed.Has(finding.Null|finding.Absent):
		return finding.Unlikely
	case isNullable(place.Type):
		return finding.Nullable
	}
	return finding.Possible
}

func (h *Hazard) likelihood() finding.Likelihood {
	switch h.risk {
	case seenMissing:
		return finding.Seen
	case allowed, unpromised:
		return finding.Allowed
	default:
		return h.byCode
	}
}
