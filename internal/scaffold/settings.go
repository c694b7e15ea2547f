package scaffold

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// settings are the environment variables that lead a provider to its API.
type settings struct {
	// Prefix is what they start with, such as VAULT_.
	Prefix string
	// Secrets hold credentials, and Variables anything else, the likeliest first.
	Secrets, Variables []string
}

var (
	variableName = lazy.Regexp(`\b([A-Z][A-Z0-9]*_)[A-Z0-9_]*[A-Z0-9]\b`)
	// placeWords end the names of the settings that say which server or account to ask.
	placeWords = naming.NewWordList(
		`addr address url uri host hostname endpoint server domain site region zone id user username email`)
)

// ownSettingsIn finds a provider's own variables in a text. Their prefix may be its name, or else the commonest one,
// as SCW_ is for scaleway. But the commonest may also be another cloud's, which the provider can log in with. So of
// the two, it takes that whose first credential has the shorter name, or is named first.
func ownSettingsIn(text, provider string) settings {
	named := settingsIn(text, prefixOf(provider))
	commonest := settingsIn(text, "")
	if provider == "" || len(named.Secrets)+len(named.Variables) == 0 {
		return commonest
	}
	if len(named.Secrets) == 0 || len(commonest.Secrets) == 0 {
		return slices.MaxFunc([]settings{named, commonest}, func(a, b settings) int {
			return cmp.Or(len(a.Secrets)-len(b.Secrets), len(a.Variables)-len(b.Variables))
		})
	}
	return slices.MinFunc([]settings{named, commonest}, func(a, b settings) int {
		x := a.Secrets[0]
		y := b.Secrets[0]
		return cmp.Or(len(naming.Words(x))-len(naming.Words(y)), strings.Index(text, x)-strings.Index(text, y))
	})
}

func prefixOf(provider string) string {
	return strings.ToUpper(strings.ReplaceAll(provider, "-", "_")) + "_"
}

// settingsIn finds the variables with a prefix that a text names; "" is the commonest.
func settingsIn(text, prefix string) settings {
	// The user is asked to set these, so only the likeliest few are kept.
	const mostSecrets, mostVariables = 3, 5
	// A name of this many words is a sentence, and so a switch: ACME_SKIP_CHECK_OF_TOKEN.
	const mostWords = 4
	var names []string
	counts := map[string]int{}
	commonest := ""
	for _, match := range variableName().FindAllStringSubmatch(text, -1) {
		name := match[0]
		start := match[1]
		if !slices.Contains(names, name) && start != "TF_" {
			names = append(names, name)
			counts[start]++
			if counts[start] > counts[commonest] {
				commonest = start
			}
		}
	}
	// The plainest names are those of the provider as a whole, and not of one service or way to log in.
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "_") - strings.Count(b, "_") })
	found := settings{Prefix: cmp.Or(prefix, commonest)}
	for _, name := range names {
		switch {
		case !strings.HasPrefix(name, found.Prefix):
		case len(naming.Words(name[len(found.Prefix):])) >= mostWords:
		case secret.NamesCredential(name) || strings.HasSuffix(name, "_AUTH"):
			found.Secrets = append(found.Secrets, name)
		case placeWords.Ends(name) && !slices.Contains(naming.Words(name), "proxy"):
			found.Variables = append(found.Variables, name)
		}
	}
	found.Secrets = found.Secrets[:min(len(found.Secrets), mostSecrets)]
	found.Variables = found.Variables[:min(len(found.Variables), mostVariables)]
	return found
}

// requirement is some variables, of which one must be set.
type requirement []string

// String spells it as an entry of a probe's needs.
func (r requirement) String() string { return strings.Join(r, "|") }

func (r requirement) isMet() bool {
	probe := config.Probe{Needs: []string{r.String()}}
	return len(probe.Lacking()) == 0
}

// requirements is met by any credential, since a page does not say which are alternatives.
func (s settings) requirements() []requirement {
	switch {
	case len(s.Secrets) > 0:
		return []requirement{s.Secrets}
	case len(s.Variables) > 0:
		return []requirement{s.Variables[:1]}
	}
	return nil
}

// Needs spells the requirements for the configuration.
func (s settings) Needs() (needs []string) {
	for _, r := range s.requirements() {
		needs = append(needs, r.String())
	}
	return needs
}

func (s *settings) add(other settings) {
	s.Secrets = collect.Distinct(slices.Concat(s.Secrets, other.Secrets))
	s.Variables = collect.Distinct(slices.Concat(s.Variables, other.Variables))
}

// ambientSettings goes by the variables that are set here, or that a workflow sets. It reads only their names.
func (r *repository) ambientSettings(provider string) settings {
	var names []string
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	for _, flow := range r.flows {
		names = append(names, flow.text)
	}
	return settingsIn(strings.Join(names, "\n"), prefixOf(provider))
}

// secretName is that of the repository's secret for a variable. GitHub takes no hyphen in it.
func secretName(variable string) string { return strings.ReplaceAll(variable, "-", "_") }
