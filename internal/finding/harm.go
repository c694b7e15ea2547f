package finding

import "cmp"

// Harm is how bad a finding is.
type Harm struct {
	Severity Severity `json:"severity"`
	// Proven is the impact, if a run has shown it and it harms. Resources counts those that it was shown on.
	Proven    Impact `json:"impact,omitzero"`
	Resources int    `json:"resources,omitzero"`
}

// Harm returns how bad the finding is.
func (f *Finding) Harm() Harm {
	if !f.Proven || !f.Impact.Harms() {
		return Harm{Severity: f.Severity}
	}
	return Harm{Severity: f.Severity, Proven: f.Impact, Resources: len(f.Addresses)}
}

// Compare puts the worse first: by severity, then by what was proven, and then by how many resources that reaches.
func (h Harm) Compare(other Harm) int {
	return cmp.Or(
		cmp.Compare(other.Severity, h.Severity),
		other.Proven.Compare(h.Proven),
		cmp.Compare(other.Resources, h.Resources),
	)
}
