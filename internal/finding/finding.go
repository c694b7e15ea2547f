// Package finding is what drift reports: one cause, with its severity, its impact and the lines that it reaches.
//
// A comparison, a scan or a run starts a [Finding] from a rule. Each judge, which is a trial or an analysis of source,
// then reads the finding's [Event] and its [Change] list, and gives a [Verdict]. Reports and alerts take the result.
// The package lies below all of them, holds no value of a response, and does no I/O.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// RuleID is a rule's stable, public name.
type RuleID string

// Finding is one cause, wherever it shows. Its JSON form is a public interface.
type Finding struct {
	// ID is the same in every run that finds this change.
	ID        string      `json:"id"`
	Rule      RuleID      `json:"rule"`
	Severity  Severity    `json:"severity"`
	Probe     string      `json:"probe"`
	Contracts []schema.ID `json:"contracts"`
	Path      schema.Path `json:"path"`
	Before    string      `json:"before"`
	After     string      `json:"after"`
	// Message is the headline, with the rate if the change is intermittent.
	Message string `json:"message"`
	Rate    Rate   `json:"rate,omitzero"`
	Advice  string `json:"advice,omitzero"`

	Headline string `json:"headline"`
	// Kind is what was compared, and Upgrade its two releases, if they differ.
	Kind    schema.Kind `json:"kind"`
	Upgrade string      `json:"upgrade,omitzero"`
	// Providers are those that were run to find it, each with its version if that is known, as in "vault 5.9.0".
	Providers []string `json:"providers,omitempty"`
	// Announced is the removal that it is about, if any.
	Announced schema.Announcement `json:"announced,omitzero"`
	// Inside leads on from Path, where that is a string that holds JSON.
	Inside schema.Path `json:"inside,omitzero"`
	// Variants are those of a union in which it shows, if it does not in all.
	Variants []string `json:"variants,omitempty"`
	// Also lists the other paths with this cause.
	Also []Part `json:"also,omitempty"`
	// Classification says whether it is a change in the API, and Because why not.
	Classification Classification `json:"standing,omitzero"`
	Because        string         `json:"because,omitzero"`
	Evidence       *Evidence      `json:"evidence,omitzero"`
	// Verdict is set once a judge has been consulted, but for its addresses.
	Verdict
	byRule ruling
	// Change is what a run did to the value, and Resource the type that a trial was on.
	Change   string `json:"change,omitzero"`
	Resource string `json:"resource,omitzero"`
	// Likelihood is set on the harm that prove or scan finds. Because then names the file that is behind it, if any.
	Likelihood Likelihood `json:"likelihood,omitzero"`
	// Explains has the ids that the live reads which fail on this change would have as findings of their own.
	Explains []string `json:"explains,omitempty"`
	// Releases has the outcome on each binary, where several were tried.
	Releases []Release `json:"releases,omitempty"`
	// Locations are where it belongs in the repository: at its sites or
	// the configured lines that it breaks, or else in its snapshot.
	Locations []Location `json:"locations,omitempty"`

	// Event is what happened to the value, as its rule says.
	Event Event `json:"-"`
	// Miskeyed is set if it is about outputs that are keyed by value, whether or not they were before.
	Miskeyed bool `json:"-"`
	// Changes are the facts behind the finding, one for each contract.
	Changes []Change `json:"-"`
}

// ShortID is the start of the id, which is what reports show.
func (f *Finding) ShortID() string {
	const length = 7
	return f.ID[:min(len(f.ID), length)]
}

// HasID reports whether the finding's id, or that of one of its parts, starts with prefix.
func (f *Finding) HasID(prefix string) bool {
	isNamed := func(part Part) bool { return strings.HasPrefix(part.ID, prefix) }
	return strings.HasPrefix(f.ID, prefix) || slices.ContainsFunc(f.Also, isNamed)
}

// BrokenLines returns the locations if they are lines of a configuration.
func (f *Finding) BrokenLines() []Location {
	if len(f.Locations) == 0 || f.Locations[0].Address == "" {
		return nil
	}
	return f.Locations
}

// Release is the outcome of a trial on one binary.
type Release struct {
	Release string `json:"release"`
	Impact  Impact `json:"impact"`
	Crashes bool   `json:"crashes"`
	Sites   []Site `json:"sites,omitempty"`
}

// Rate is how often a change showed, out of how often it could have.
type Rate struct {
	Count int    `json:"count"`
	Total int    `json:"total"`
	Unit  string `json:"unit"`
}

// Intermittent reports whether some samples did not show the change.
func (r Rate) Intermittent() bool { return r.Count < r.Total }

func (r Rate) String() string {
	text := fmt.Sprintf("%d of %d %s", r.Count, r.Total, r.Unit)
	if r.Intermittent() {
		text += fmt.Sprintf(" (%.3g%%)", 100*float64(r.Count)/float64(r.Total))
	}
	return text
}

// ByUrgency puts first the findings that break configured lines or hit stored resources, and then the worst.
func ByUrgency(a, b *Finding) int {
	return cmp.Or(cmp.Compare(b.hits(), a.hits()), a.Harm().Compare(b.Harm()))
}

// hits counts the kinds of the user's things that a finding is known to hurt: configured lines, and stored resources.
func (f *Finding) hits() int {
	const worstOfAll = 3
	switch {
	case f.Proven && f.Impact.Harms() && !f.PutIn && f.Resource == "":
		return worstOfAll // it has really happened
	case f.Proven || f.Announced.Deprecated:
		return 0 // its addresses are only those that were read
	}
	return min(len(f.Addresses), 1) + min(len(f.BrokenLines()), 1)
}

// Sort orders findings by urgency, and otherwise in the same way in every run.
func Sort(findings []*Finding) {
	slices.SortFunc(findings, func(a, b *Finding) int {
		if order := cmp.Or(ByUrgency(a, b), strings.Compare(a.Probe, b.Probe)); order != 0 {
			return order
		}
		return cmp.Or(
			strings.Compare(a.Headline, b.Headline),
			slices.CompareFunc(a.Contracts, b.Contracts, schema.ID.Compare),
			strings.Compare(a.ID, b.ID),
		)
	})
}

// Describe sets the headline and the rate, and from them the message.
func (f *Finding) Describe(headline string, rate Rate) {
	f.Headline = headline
	f.Message = headline
	if rate.Count > 0 {
		f.Rate = rate
	}
	if f.Rate.Intermittent() {
		f.Message += ", in " + rate.String()
	}
}

// ExplainsGaps reports whether the finding is reason enough for other contracts to go unseen.
// If a list is empty, say, nothing is left to fetch by id.
func (f *Finding) ExplainsGaps() bool {
	isOfWholeAnswer := len(f.Path) == 0 && !f.Announced.Deprecated
	return f.Severity > Info && (f.Event.Has(EmptyArray) || isOfWholeAnswer)
}

// IsNowNotFound reports whether the finding is that calls now get 404 or 410, as those of a removed API do.
func (f *Finding) IsNowNotFound() bool {
	isOtherStatus := func(id schema.ID) bool { return !id.Status.IsNotFound() }
	return len(f.Path) == 0 && f.Event == 0 && !slices.ContainsFunc(f.Contracts, isOtherStatus)
}
