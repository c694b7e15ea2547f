package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
)

// Trial is what one change of one field did to one type of resource.
type Trial struct {
	Probe      string         `json:"probe"`
	Resource   string         `json:"resource"`
	Contract   schema.ID      `json:"contract"`
	Path       schema.Path    `json:"path"`
	Change     string         `json:"change"`
	Impact     finding.Impact `json:"impact"`
	Attributes []string       `json:"attributes,omitempty"`
	// Expected marks a resource that is dropped together with its id.
	Expected bool `json:"expected,omitzero"`
	// Predicted is what source analysis says of the same change.
	Predicted *finding.Verdict `json:"predicted,omitzero"`
}

// trialSummary counts the trials by their outcome.
func trialSummary(trials []Trial) string {
	const expected = "dropped with their id, as expected"
	words := map[finding.Impact]string{
		finding.Panic: "panic", finding.Vanishes: "drop the resource", finding.Hang: "hang", finding.DecodeError: "fail to decode",
		finding.ReadError: "fail", finding.ZeroValue: "change state", finding.Unread: "change nothing", finding.Unknown: "could not be judged",
	}
	counts := map[string]int{}
	for _, trial := range trials {
		if trial.Expected {
			counts[expected]++
		} else {
			counts[words[trial.Impact]]++
		}
	}
	var parts []string
	for _, impact := range finding.Impacts {
		if count := counts[words[impact]]; count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words[impact]))
		}
		if count := counts[expected]; count > 0 && impact == finding.ReadError {
			parts = append(parts, fmt.Sprint(count, " are ", expected))
		}
	}
	return phrase.Plural(len(trials), "trial") + ": " + strings.Join(parts, ", ")
}

// trials shows the findings of drift prove by line and resource, in the order of each group's worst.
func (t textWriter) trials(r *Report) {
	var groups [][]*finding.Finding
	index := map[string]int{}
	for _, f := range r.Findings {
		if f.Resource == "" || f.Severity == finding.Info && !t.All && f.Rule != rules.OrderMatters {
			continue
		}
		key := fmt.Sprint(f.Severity, f.Rule, trialHeadline(f))
		if _, started := index[key]; !started {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	for _, group := range groups {
		t.trialGroup(group)
	}
	if len(r.Trials) > 0 {
		t.disagreements(r.Trials)
		t.printf(plain, "%s", trialSummary(r.Trials))
	}
}

func trialHeadline(f *finding.Finding) string {
	if len(f.Sites) > 0 {
		site := f.Sites[0]
		return fmt.Sprintf("%s panics at %s:%d, in %s", f.Resource, site.File, site.Line, site.Function)
	}
	if f.Rule == rules.OrderMatters {
		return f.Resource + " would show a permanent diff if the API changed its order"
	}
	return TrialOutcome(f.Resource, f.Impact)
}

var outcomeVerbs = map[finding.Impact]string{
	finding.Panic:       "panics",
	finding.Vanishes:    "is dropped from state",
	finding.Hang:        "hangs",
	finding.DecodeError: "fails to decode",
	finding.ReadError:   "fails",
	finding.ZeroValue:   "gets other state",
	finding.Unknown:     "could not be judged",
}

// TrialOutcome says what a trial did to a type of resource, as in "acme_vm panics".
func TrialOutcome(resource string, impact finding.Impact) string {
	return resource + " " + outcomeVerbs[impact]
}

func (t textWriter) trialGroup(group []*finding.Finding) {
	first := *group[0]
	first.Headline = trialHeadline(&first)
	t.headline("", &first, bold)
	for _, site := range first.Sites {
		if site.Code != "" {
			t.printf(faint, "      %s", site.Code)
		}
		if site.InSDK {
			t.printf(plain, "  %s", SiteLine(&first, site))
		}
	}
	if first.Said != "" {
		t.printf(faint, "  %s", first.Said)
	}
	for len(group) > 0 {
		f := group[0]
		var changes []string
		group = slices.DeleteFunc(slices.Clone(group), func(other *finding.Finding) bool {
			same := other.Contracts[0] == f.Contracts[0] && slices.Equal(other.Path, f.Path) && releaseLine(other) == releaseLine(f)
			if same {
				changes = append(changes, other.Change)
			}
			return same
		})
		line := fmt.Sprintf("%s %s, in %s", f.Path, strings.Join(changes, " or "), f.Contracts[0])
		for _, detail := range []string{f.Because, strings.Join(f.Attributes, ", "), f.Doubt, releaseLine(f)} {
			if detail != "" {
				line += "; " + detail
			}
		}
		t.printf(plain, "  %s", line)
	}
	t.line()
}

// releaseLine says which binaries crash, where several were tried.
func releaseLine(f *finding.Finding) string {
	var crashing, sound []string
	for _, release := range f.Releases {
		if release.Crashes {
			crashing = append(crashing, release.Release)
		} else {
			sound = append(sound, release.Release)
		}
	}
	switch {
	case len(crashing) == 0:
		return ""
	case len(sound) == 0:
		return "crashes " + strings.Join(crashing, ", ")
	}
	return "crashes " + strings.Join(crashing, ", ") + ", but not " + strings.Join(sound, ", ")
}

// responseMap is one response of one resource, with the outcome of each change to each field.
type responseMap struct {
	Resource string
	Contract schema.ID
	Rows     []*mapRow
	// Crashes is set if some trial panics or hangs.
	Crashes bool
}

type mapRow struct {
	Path     schema.Path
	Outcomes map[string]Trial
}

var mapColumns = []string{"null", "absent", "empty", "type", "null-element", "reversed"}

func responseMaps(trials []Trial) []*responseMap {
	var all []*responseMap
	maps := map[string]*responseMap{}
	rows := map[string]*mapRow{}
	for _, trial := range trials {
		response := fmt.Sprint(trial.Probe, " ", trial.Resource, " ", trial.Contract)
		if maps[response] == nil {
			maps[response] = &responseMap{Resource: trial.Resource, Contract: trial.Contract}
			all = append(all, maps[response])
		}
		field := response + " " + trial.Path.String()
		if rows[field] == nil {
			rows[field] = &mapRow{trial.Path, map[string]Trial{}}
			maps[response].Rows = append(maps[response].Rows, rows[field])
		}
		rows[field].Outcomes[trial.Change] = trial
		maps[response].Crashes = maps[response].Crashes || trial.Impact == finding.Panic || trial.Impact == finding.Hang
	}
	return all
}
