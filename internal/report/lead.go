package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/urn"
)

// Lead is how every format starts a finding.
type Lead struct {
	// Title is its consequence, or its headline where no consequence is known.
	Title string
	// Cause is empty if the title says it.
	Cause string
}

// LeadOf returns the lead of a finding.
func LeadOf(f *finding.Finding) Lead { return leadWith(f, f.Headline) }

// leadWithRate is for a format that has no other place for the rate.
func leadWithRate(f *finding.Finding) Lead { return leadWith(f, f.Message) }

func leadWith(f *finding.Finding, headline string) Lead {
	lead := Lead{Title: Consequence(f), Cause: headline}
	switch {
	case lead.Title == "":
		return Lead{Title: headline}
	case isFromTrial(f):
		lead.Cause = trialCause(f)
	case isRehearsed(f) && (f.Impact.ChangesPlan() || f.Said != ""):
		lead.Cause = "" // the upgrade is the cause
	case namesItsSubject(f) && f.Impact.Fails():
		lead.Cause += " on the answer that the API gave"
	}
	return lead
}

func (l Lead) String() string {
	if l.Cause == "" {
		return l.Title
	}
	return l.Title + ": " + l.Cause
}

// Consequence says what a finding does to a user, as in "the next plan replaces 2 acme_vm". It is conditional unless
// the user's own resources have met the change, and empty where no harm is known.
func Consequence(f *finding.Finding) string {
	resources := countByType(f.Addresses)
	if when := f.Announced.When(); when != "" && resources != "" {
		return "the provider loses the API of " + resources + " " + when
	}
	engine := f.Engine()
	a := wordsFor(f.Verdict, engine).engine
	switch {
	case a.command == "":
		return ""
	case isRehearsed(f):
		return "after the upgrade, the next " + a.command + " " + a.on(a.does, resources)
	case isFromTrial(f):
		return harm(f.Verdict, engine, f.Resource, conditional)
	case f.Proven && f.PutIn:
		return harm(f.Verdict, engine, resources, conditional)
	case f.Proven:
		return harm(f.Verdict, engine, resources, factual)
	case namesItsSubject(f):
		return "" // a scan finds a hazard, where nothing has changed
	}
	return withArticle(a.command) + " may " + a.on(a.do, readersOf(f))
}

func withArticle(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}

// isRehearsed reports whether a finding is the harm that an upgrade does to stored resources.
func isRehearsed(f *finding.Finding) bool { return f.Kind == schema.State && f.Impact.Harms() }

// namesItsSubject reports whether a finding is about one type of resource or one field of the source, and no answer.
// Its headline then has that name.
func namesItsSubject(f *finding.Finding) bool {
	wasCompared := f.Evidence != nil || f.Rule == rules.CoverageLost
	return f.Kind == schema.Responses && !wasCompared && len(f.Contracts) == 1 && !f.Contracts[0].IsEndpoint()
}

// mostTypes is how many types a consequence names.
const mostTypes = 3

// readersOf names the types whose lines a prediction has.
func readersOf(f *finding.Finding) string {
	var types []string
	for _, site := range f.Sites {
		for _, reader := range site.Readers {
			types = append(types, reader.Subject)
		}
	}
	return phrase.Few(collect.SortedUnion(types), mostTypes)
}

// addressType captures the type in an address such as module.a["x"].data.acme_vm.b[0], whose keys may hold any text.
var addressType = lazy.Regexp(`^(?:module\.[^.\[]+(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?\.)*` +
	`((?:data\.|ephemeral\.)?[\pL\pN_-]+)(?:[.\[]|$)`)

// countByType spells addresses as "2 acme_vm and 1 acme_disk", the most frequent type first.
func countByType(addresses []string) string {
	counts := map[string]int{}
	for _, address := range addresses {
		if parts, isURN := urn.Parse(address); isURN {
			counts[parts.Type]++
		} else if match := addressType().FindStringSubmatch(address); match != nil {
			counts[match[1]]++
		}
	}
	types := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	var parts []string
	unnamed := len(addresses)
	for _, name := range types[:min(len(types), mostTypes)] {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
		unnamed -= counts[name]
	}
	switch {
	case unnamed > 0 && len(parts) == 0:
		return phrase.Plural(unnamed, "resource")
	case unnamed > 0:
		parts = append(parts, phrase.Plural(unnamed, "other resource"))
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}
