package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// settings are the environment variables that lead a provider to its API.
type settings struct {
	// Prefix is what they start with, such as VAULT_.
	Prefix string
	// Secrets hold credentials, and Variables anything else, each in the order in which they were met.
	Secrets, Variables []string
}

var (
	variableName = regexp.MustCompile(`\b([A-Z][A-Z0-9]*_)[A-Z0-9_]*[A-Z0-9]\b`)
	addressWords = schema.NewVocabulary(`addr address url uri host endpoint`)
)

// ownSettingsIn goes by the provider's name or by the commonest prefix, since a provider may shorten its name, and its
// page also names the variables of other clouds. The one whose first credential has the plainer name, or comes first, wins.
func ownSettingsIn(text, provider string) settings {
	named, commonest := settingsIn(text, prefixOf(provider)), settingsIn(text, "")
	if len(named.Secrets) == 0 || len(commonest.Secrets) == 0 {
		return slices.MaxFunc([]settings{named, commonest}, func(a, b settings) int {
			return cmp.Or(len(a.Secrets)-len(b.Secrets), len(a.Variables)-len(b.Variables))
		})
	}
	return slices.MinFunc([]settings{named, commonest}, func(a, b settings) int {
		x, y := a.Secrets[0], b.Secrets[0]
		return cmp.Or(len(schema.Words(x))-len(schema.Words(y)), strings.Index(text, x)-strings.Index(text, y))
	})
}

func prefixOf(provider string) string {
	return strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_"
}

// settingsIn finds the variables with a prefix that a text names; "" is the commonest.
func settingsIn(text, prefix string) settings {
	const mostSecrets, mostAddresses, mostWords = 3, 2, 4
	var names []string
	counts, commonest := map[string]int{}, ""
	for _, match := range variableName.FindAllStringSubmatch(text, -1) {
		if name, start := match[0], match[1]; !slices.Contains(names, name) && start != "TF_" {
			names = append(names, name)
			if counts[start]++; counts[start] > counts[commonest] {
				commonest = start
			}
		}
	}
	found := settings{Prefix: cmp.Or(prefix, commonest)}
	for _, name := range names {
		switch {
		case !strings.HasPrefix(name, found.Prefix):
		case len(schema.Words(name[len(found.Prefix):])) >= mostWords: // a sentence, such as a switch has for a name
		case schema.NamesCredential(name) && len(found.Secrets) < mostSecrets:
			found.Secrets = append(found.Secrets, name)
		case addressWords.Ends(name) && len(found.Variables) < mostAddresses && !slices.Contains(schema.Words(name), "proxy"):
			found.Variables = append(found.Variables, name)
		}
	}
	return found
}

// Needs has the variable without which a probe cannot start. Later credentials may be alternatives to the first.
func (s settings) Needs() []string {
	all := slices.Concat(s.Secrets, s.Variables)
	return all[:min(1, len(all))]
}

func (s *settings) add(other settings) {
	s.Secrets, s.Variables = distinct(slices.Concat(s.Secrets, other.Secrets)), distinct(slices.Concat(s.Variables, other.Variables))
}

// distinct keeps the first of each.
func distinct(items []string) (kept []string) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Settings gathers what the scheduled workflow must pass to its probes.
func (p *plan) Settings() (all settings) {
	for _, probe := range p.Refreshes {
		all.add(probe.settings)
	}
	if p.Lists != nil {
		all.add(p.Lists.settings)
	}
	return all
}
