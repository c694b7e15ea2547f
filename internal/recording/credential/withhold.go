// Package credential finds the secrets of a recording, and keeps the credentials among them from a replay.
//
// It takes a provider's live settings and its requests, and gives settings with a stand-in for each credential.
// It assumes that any value which nothing explains is one.
package credential

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

// A provider that is replayed to gets no credentials. It does need its other settings, such as a region,
// to make the same requests again. A value is kept only where there is evidence that it is such a setting.

// role is what a value in a provider's environment or configuration is.
type role uint8

const (
	// secretValue is replaced by a stand-in.
	secretValue role = iota
	// setting is kept.
	setting
	// local leads to something on this machine, such as a file or a profile, which may hold credentials.
	// Only the very provider that has already run with it gets it again.
	local
)

// Written says where a provider's settings come from, which is evidence of what they are.
type Written struct {
	// Variables are those that the probe uses, and Expanded has the values of those in its text.
	Variables, Expanded []string
	// Dir is the folder that relative paths start from.
	Dir string
	// IsEvaluated is set if an engine gave the configuration, so that nothing says where its values come from.
	IsEvaluated bool
}

// Withheld is what a replay gets in the place of a provider's live settings.
type Withheld struct {
	Settings provider.Settings
	StandIns []string
	replacer *strings.Replacer
}

// Withhold goes by the exchanges that a plugin, which has been started, has had under its live settings.
func Withhold(plugin provider.Plugin, live provider.Settings, written Written, exchanges []*traffic.Exchange) Withheld {
	described := plugin.Description()
	w := &withholding{
		live: live, written: written, prefix: strings.ToUpper(described.Name()) + "_",
		own: plugin.Vocabulary(), sent: sentBy(exchanges), sensitive: sensitiveInConfig(live, described),
	}
	settings := provider.Settings{Config: w.config(), Preamble: live.Preamble, Endpoints: live.Endpoints, Dir: live.Dir}
	settings.Env, settings.Inherited = w.environment()
	settings.Kubeconfig = live.Kubeconfig.Withheld(w.standIn)
	return Withheld{Settings: settings, StandIns: w.standIns, replacer: strings.NewReplacer(w.replacements...)}
}

// Apply gives a request the stand-ins, so that it matches that of a replay.
func (w Withheld) Apply(r *traffic.Request) {
	r.URL = w.replacer.Replace(r.URL)
	r.RequestBody = w.replacer.Replace(r.RequestBody)
}

// ApplyAll also drops the headers of the requests, which hold most credentials.
func (w Withheld) ApplyAll(exchanges []*traffic.Exchange) {
	for _, e := range exchanges {
		w.Apply(&e.Request)
		maps.DeleteFunc(e.RequestHeader, func(name string, _ []string) bool { return !traffic.UsesHeader(name) })
	}
}

// sent is the text of a recording's requests.
type sent struct {
	// places are their URLs up to the query, and rest their queries, headers and bodies.
	places, rest string
	// headers has the values of those alone.
	headers string
}

func sentBy(exchanges []*traffic.Exchange) sent {
	var places, rest, headers strings.Builder
	for _, e := range exchanges {
		place, query, _ := strings.Cut(e.URL, "?")
		fmt.Fprintln(&places, place)
		fmt.Fprintln(&rest, query, e.RequestHeader, e.RequestBody)
		fmt.Fprintln(&headers, slices.Collect(maps.Values(e.RequestHeader)))
		request := http.Request{Header: e.RequestHeader}
		if user, password, ok := request.BasicAuth(); ok {
			fmt.Fprintln(&rest, user, password)
			fmt.Fprintln(&headers, user, password)
		}
	}
	return sent{places: places.String(), rest: rest.String(), headers: headers.String()}
}

// withholding is the work of Withhold.
type withholding struct {
	live    provider.Settings
	written Written
	// prefix starts the names of the variables that are plainly the provider's.
	prefix string
	own    *secret.Vocabulary
	sent   sent
	// sensitive are the values of the configuration that its schema marks.
	sensitive []string

	// replacements has each credential and then its stand-in, as strings.NewReplacer takes them.
	replacements []string
	standIns     []string
}

func (w *withholding) standIn(value string) string {
	standIn := secret.StandIn(value)
	if len(value) >= secret.Shortest && standIn != value {
		w.replacements = append(w.replacements, value, standIn, url.QueryEscape(value), url.QueryEscape(standIn))
		w.standIns = append(w.standIns, standIn)
	}
	return standIn
}

func (w *withholding) config() jsontext.Value {
	body := edit.Parse(w.live.Config)
	if body == nil {
		return nil
	}
	var splices []edit.Splice
	body.Root.Walk(func(v *edit.Value) {
		if v.Type == schema.String && w.roleOf(v.Key, v.Text, w.isConfiguredOpenly(v.Key, v.Text)) == secretValue {
			splices = append(splices, body.Replace(v, body.Quote(w.standIn(v.Text))))
		}
	})
	return body.With(splices...)
}

// environment returns the variables for any replay, and those that are only for this provider.
func (w *withholding) environment() (shared, own process.Environment) {
	shared = process.Environment{}
	own = w.live.Inherited.Where(process.IsHome)
	all := w.live.Inherited.With(w.live.Env)
	w.own.LookUp(slices.AppendSeq(slices.Collect(maps.Keys(all)), maps.Values(all)))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value := all[name]
		_, isOwn := w.live.Env[name]
		if !isOwn && !w.mayRead(name, value) {
			continue
		}
		switch w.roleOf(name, value, isOwn && w.isWrittenOut(value)) {
		case secretValue:
			shared[name] = w.standIn(value)
		case setting:
			shared[name] = value
		case local:
			own[name] = value
		}
	}
	return shared, own
}

// mayRead reports whether there is any sign that the provider reads an inherited variable.
func (w *withholding) mayRead(name, value string) bool {
	const shortestEvidence = 8 // a shorter value would be found in a request by chance
	if process.IsSystem(name) || process.IsHome(name) {
		return false
	}
	hasPrefix := strings.HasPrefix(name, w.prefix)
	wasSent := len(value) >= shortestEvidence && strings.Contains(w.sent.places+w.sent.rest, value)
	return hasPrefix || wasSent || slices.Contains(w.written.Variables, name) || w.own.Has(name)
}

// isConfiguredOpenly is isWrittenOut for an attribute. An evaluated one counts,
// unless it looks or travels like a secret.
func (w *withholding) isConfiguredOpenly(name, value string) bool {
	if !w.written.IsEvaluated {
		return w.isWrittenOut(value)
	}
	isKey := strings.Contains(value, "PRIVATE KEY")
	return !secret.LooksSecret(name) && !isKey && !strings.Contains(w.sent.headers, value) && !hasPassword(value)
}

func hasPassword(value string) bool {
	address, err := url.Parse(value)
	return err == nil && address.User != nil
}

// isWrittenOut reports whether a value stands in the configuration file, and does not come from a variable.
func (w *withholding) isWrittenOut(value string) bool {
	return !slices.ContainsFunc(w.written.Expanded, func(part string) bool { return strings.Contains(value, part) })
}

var (
	switchValue = lazy.Regexp(`(?i)^(?:|true|false|yes|no|on|off|\d)$`)
	// shortName is how a profile, a context or a mode is spelled.
	shortName = lazy.Regexp(`^[A-Za-z0-9][\w.-]{0,31}$`)
)

// roleOf goes from the strongest evidence to the weakest. What nothing explains is a credential.
func (w *withholding) roleOf(name, value string, isWrittenOut bool) role {
	isMarked := secret.NamesCredential(name) || slices.Contains(w.sensitive, value)
	switch {
	case switchValue().MatchString(value) || IsPlainURL(value) && !isMarked:
		return setting
	case w.live.Kubeconfig != nil && w.live.Kubeconfig.IsChosenBy(value):
		return setting // the replay gets a file of drift's, with stand-ins
	case w.isPath(value):
		if isWrittenOut && !isMarked {
			return setting
		}
		return local
	case secret.NamesCredential(name):
		return secretValue
	case strings.Contains(w.sent.places, value):
		return setting
	case isMarked || secret.LooksSecret(name) && !isWrittenOut && !w.own.Has(value):
		return secretValue
	case isWrittenOut || w.own.Has(value):
		return setting
	case w.own.Has(name) && w.isProfileName(value):
		return local
	}
	return secretValue
}

// isProfileName reports whether a value looks like the name of a profile or context, and was never sent.
func (w *withholding) isProfileName(value string) bool {
	return shortName().MatchString(value) && !naming.IsData(value) && !strings.Contains(w.sent.rest, value)
}

// IsPlainURL reports whether a value is the address of a server, with no password or query.
func IsPlainURL(value string) bool {
	address, err := url.Parse(value)
	return err == nil && strings.HasPrefix(address.Scheme, "http") && address.Host != "" &&
		address.User == nil && address.RawQuery == ""
}

func (w *withholding) isPath(value string) bool {
	if !filepath.IsAbs(value) {
		value = filepath.Join(w.written.Dir, value)
	}
	_, err := os.Stat(value)
	return err == nil
}
