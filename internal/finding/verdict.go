package finding

import (
	"cmp"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Verdict is what a judge says of a finding: a run of the provider, or its source.
type Verdict struct {
	Impact Impact `json:"impact,omitzero"`
	// Proven is set if a run has shown it.
	Proven bool `json:"proven,omitzero"`
	// PutIn is set if that run had the change put into its answers, and its own API has not sent it.
	PutIn bool `json:"put_in,omitzero"`
	// Doubt says why the impact is unknown.
	Doubt string `json:"doubt,omitzero"`
	// UnrunTypes is how many of the provider's types a harmless run does not speak for.
	UnrunTypes int `json:"unrun_types,omitzero"`
	// Said is the provider's panic or error, without values.
	Said string `json:"said,omitzero"`
	// Operations are those in which a run has shown it.
	Operations []Operation `json:"operations,omitempty"`
	// Orphans is set if a create has made its object, and the engine is left without a state for it.
	Orphans bool `json:"orphaned,omitzero"`
	// Sites are the lines of the provider that it reaches.
	Sites []Site `json:"sites,omitempty"`
	// ReadAt is a line that reads the value, where the source predicts no more than that.
	ReadAt *Site `json:"read_at,omitzero"`
	// Addresses are the stored resources that the change hits, and Attributes what it changes in their state.
	Addresses  []string `json:"addresses,omitempty"`
	Attributes []string `json:"attributes,omitempty"`
	// PlanIsEmpty is set if the state differs, and the plan of the real configuration has nothing to do about that.
	PlanIsEmpty bool `json:"plan_empty,omitzero"`
	// Derived is set if the plan behind the verdict had no configuration, and drift derived one from the stored state.
	Derived bool `json:"derived_config,omitzero"`
	// IsNullable is set if the source decodes the changed value into a pointer or an interface.
	IsNullable bool `json:"-"`
	// IsData is set if the change is only in what a map of the source holds.
	IsData bool `json:"-"`
}

// Worst returns the worse of two verdicts, or both together if they agree on the impact.
func (v Verdict) Worst(other Verdict) Verdict {
	switch order := v.Impact.Compare(other.Impact); {
	case order > 0:
		return v
	case order < 0:
		return other
	case other.Proven && !v.Proven:
		return other.with(v)
	}
	return v.with(other)
}

// with adds what another verdict of the same impact says. If only one of the two is proven, that must be v.
func (v Verdict) with(other Verdict) Verdict {
	v.Sites = slices.Clone(v.Sites)
	for _, site := range other.Sites {
		if i := slices.IndexFunc(v.Sites, site.IsSameLine); i >= 0 {
			v.Sites[i] = v.Sites[i].with(site)
		} else {
			site.Predicted = v.Proven && !other.Proven
			v.Sites = append(v.Sites, site)
		}
	}
	if v.Proven == other.Proven {
		v.Addresses = v.addressesWith(other)
		v.PutIn = v.PutIn && other.PutIn
		v.Operations = collect.SortedUnion(v.Operations, other.Operations)
		v.Orphans = v.Orphans || other.Orphans
		v.Attributes = collect.SortedUnion(v.Attributes, other.Attributes)
	}
	// The source speaks for every type.
	v.UnrunTypes = min(v.UnrunTypes, other.UnrunTypes)
	v.Doubt = cmp.Or(v.Doubt, other.Doubt)
	v.ReadAt = cmp.Or(v.ReadAt, other.ReadAt)
	v.Said = cmp.Or(v.Said, other.Said)
	v.PlanIsEmpty = v.PlanIsEmpty && other.PlanIsEmpty
	v.Derived = v.Derived || other.Derived
	return v
}

// addressesWith leaves out the resources that only had the change put in, where others have really met it.
func (v Verdict) addressesWith(other Verdict) []string {
	switch {
	case v.PutIn == other.PutIn:
		return collect.SortedUnion(v.Addresses, other.Addresses)
	case v.PutIn:
		return other.Addresses
	}
	return v.Addresses
}

// ruling is how severe a finding is, and what to do about it.
type ruling struct {
	severity Severity
	advice   string
}

// under returns the ruling for an impact, given what the rule said.
func (byRule ruling) under(impact Impact) ruling {
	switch impact {
	case Panic:
		return ruling{severity: Breaking, advice: "Guard each line"}
	case DecodeError:
		return ruling{severity: Breaking, advice: "Change the declaration, or upgrade the SDK"}
	case ReadError, Hang:
		return ruling{severity: Breaking, advice: "Make the provider take this answer"}
	case Orphan:
		return ruling{severity: Breaking, advice: "Put the id in state before anything else can fail"}
	case Inconsistent:
		return ruling{severity: Breaking, advice: "Keep the planned value where the answer has none"}
	case Vanishes:
		return ruling{severity: Breaking, advice: "Keep the resource in state unless the API says that it is gone"}
	case Replace:
		return ruling{severity: Breaking, advice: "Apply no plan until the read keeps these attributes as they are"}
	case Diff:
		return ruling{severity: Warning, advice: "Make the read keep these attributes, or change the configuration"}
	case ZeroValue:
		return ruling{severity: min(byRule.severity, Warning), advice: "Check what ends up in state"}
	case Unread:
		return ruling{severity: Info}
	}
	return byRule
}

// ApplyVerdict gives a finding a judge's verdict, and the severity that follows. Of two verdicts, the worse stands.
func (f *Finding) ApplyVerdict(verdict Verdict) {
	if isFirst := f.Impact == ""; isFirst {
		f.byRule = ruling{severity: f.Severity, advice: f.Advice}
	}
	if verdict.Proven && f.Change == "" {
		f.Change = f.Event.AsTried(f.Path).Name()
	}
	f.Verdict = f.Worst(verdict)
	isData := verdict.IsData && !f.Impact.Harms()
	if isData && !f.Classification.IsVariation() {
		f.Classification = Explained
		f.Because = "the provider's source keeps it in a map, whose content is data"
	}
	result := f.byRule.under(f.Impact)
	f.Severity = result.severity
	f.Advice = result.advice
	switch {
	case f.IsNowNotFound() && f.Impact.Fails():
		f.Advice = f.byRule.advice // no change to the read brings an API back
	case isData, f.PlanIsEmpty && f.UnrunTypes == 0:
		f.Severity = Info
		f.Advice = ""
	case f.UnrunTypes > 0:
		f.Severity = min(f.byRule.severity, Warning)
		f.Advice = "Set `source`, or have the probe read the other types that make this call"
	case f.Event == Appeared && f.Impact == ZeroValue && f.Proven:
		f.Severity = Warning
	case f.Classification.IsVariation() && !f.Proven:
		f.Severity = min(f.Severity, Warning)
	}
	// The source cannot tell whether an error's body reaches the lines that read a success.
	if f.isInErrorBody() && !f.Proven {
		f.Severity = min(f.Severity, Warning)
	}
}

// isInErrorBody reports whether the finding is about a value, and shows only in answers that are failures.
func (f *Finding) isInErrorBody() bool {
	isNoFailure := func(id schema.ID) bool { return !id.Failed() }
	return f.Kind == schema.Responses && f.Event != 0 && !slices.ContainsFunc(f.Contracts, isNoFailure)
}

// KeepFromBreaking is for a provider that can be run. A prediction that no run has confirmed then does not make a
// finding breaking that its rule calls harmless.
func (f *Finding) KeepFromBreaking() {
	if f.Impact != "" && !f.Proven && f.byRule.severity == Info {
		f.Severity = min(f.Severity, Warning)
	}
}
