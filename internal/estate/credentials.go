package estate

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

// A provider that is replayed to gets no credentials. It does need its other settings, such as a region,
// to make the same requests again. A value is kept only where there is evidence that it is such a setting.

// role is what a value in a provider's environment or configuration is.
type role uint8

const (
	// credential is replaced by a stand-in.
	credential role = iota
	// setting is kept.
	setting
	// local leads to something on this machine, such as a file or a profile, which may hold credentials.
	// Only the very provider that has already run with it gets it again.
	local
)

// SettingsFor returns the settings with which a program is replayed to.
func (r *Recording) SettingsFor(p *Program) Settings {
	settings := r.Settings
	if p != r.recordedWith {
		settings.Inherited = nil
	}
	return settings
}

// withholdCredentials turns the live settings into those for a replay. The recorded requests get the
// same stand-ins, so that they match those of the replay.
func (r *Recording) withholdCredentials(p *Program) {
	w := &withholding{live: r.Settings, program: p, sent: sentBy(r.Reads)}
	w.sensitive = sensitiveIn(r.Config, p.declared.ConfigSchema.Block)
	r.Settings = Settings{Config: w.config(), Endpoints: r.Endpoints}
	r.Env, r.Inherited = w.environment()
	replacer := strings.NewReplacer(w.replacements...)
	for _, read := range r.Reads {
		for _, e := range read.Exchanges {
			e.URL = replacer.Replace(e.URL)
			e.RequestBody = replacer.Replace(e.RequestBody)
			maps.DeleteFunc(e.RequestHeader, func(name string, _ []string) bool { return !traffic.UsesHeader(name) })
		}
	}
	r.Secrets = append(r.Secrets, w.standIns...)
}

// sent is the text of a recording's requests.
type sent struct {
	// places are their URLs up to the query, and rest their queries, headers and bodies.
	places, rest string
}

func sentBy(reads []*Read) sent {
	var places, rest strings.Builder
	for _, read := range reads {
		for _, e := range read.Exchanges {
			place, query, _ := strings.Cut(e.URL, "?")
			fmt.Fprintln(&places, place)
			fmt.Fprintln(&rest, query, e.RequestHeader, e.RequestBody)
			if user, password, ok := (&http.Request{Header: e.RequestHeader}).BasicAuth(); ok {
				fmt.Fprintln(&rest, user, password)
			}
		}
	}
	return sent{places.String(), rest.String()}
}

// withholding is the work of withholdCredentials.
type withholding struct {
	live    Settings
	program *Program
	sent    sent
	// sensitive are the values of the configuration that its schema marks.
	sensitive []string

	// replacements has each credential and then its stand-in, as strings.NewReplacer takes them.
	replacements []string
	standIns     []string
}

func (w *withholding) standIn(value string) string {
	// A shorter one would be found in other text by chance.
	const shortestReplaced = 6
	standIn := secret.StandIn(value)
	if len(value) >= shortestReplaced && standIn != value {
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
		if v.Type == schema.String && w.roleOf(v.Key, v.Text, w.isWrittenOut(v.Text)) == credential {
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
	w.program.vocabulary.LookUp(slices.AppendSeq(slices.Collect(maps.Keys(all)), maps.Values(all)))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value := all[name]
		_, isOwn := w.live.Env[name]
		if !isOwn && !w.mayRead(name, value) {
			continue
		}
		switch w.roleOf(name, value, isOwn && w.isWrittenOut(value)) {
		case credential:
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
	const shortestEvidence = 8
	if process.IsSystem(name) || process.IsHome(name) {
		return false
	}
	hasPrefix := strings.HasPrefix(name, strings.ToUpper(terraform.TypeOf(w.program.declared))+"_")
	wasSent := len(value) >= shortestEvidence && strings.Contains(w.sent.places+w.sent.rest, value)
	return hasPrefix || wasSent || slices.Contains(w.live.mentioned, name) || w.program.vocabulary.Has(name)
}

// isWrittenOut reports whether a value stands in the configuration file, and does not come from a variable.
func (w *withholding) isWrittenOut(value string) bool {
	return !slices.ContainsFunc(w.live.expanded, func(part string) bool { return strings.Contains(value, part) })
}

var (
	switchValue = regexp.MustCompile(`(?i)^(?:|true|false|yes|no|on|off|\d)$`)
	// shortName is how a profile, a context or a mode is spelled.
	shortName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,31}$`)
)

// roleOf goes from the strongest evidence to the weakest. What nothing explains is a credential.
func (w *withholding) roleOf(name, value string, isWrittenOut bool) role {
	isMarked := secret.NamesCredential(name) || slices.Contains(w.sensitive, value)
	switch {
	case switchValue.MatchString(value) || isPlainURL(value) && !isMarked:
		return setting
	case w.isPath(value):
		if isWrittenOut && !isMarked {
			return setting
		}
		return local
	case secret.NamesCredential(name):
		return credential
	case strings.Contains(w.sent.places, value):
		return setting
	case isMarked || secret.LooksSecret(name) && !isWrittenOut && !w.program.vocabulary.Has(value):
		return credential
	case isWrittenOut || w.program.vocabulary.Has(value):
		return setting
	case shortName.MatchString(value) && !naming.IsData(value) && !strings.Contains(w.sent.rest, value):
		if w.program.vocabulary.Has(name) {
			return local
		}
	}
	return credential
}

func isPlainURL(value string) bool {
	address, err := url.Parse(value)
	return err == nil && strings.HasPrefix(address.Scheme, "http") && address.Host != "" &&
		address.User == nil && address.RawQuery == ""
}

func (w *withholding) isPath(value string) bool {
	if !filepath.IsAbs(value) {
		value = filepath.Join(w.program.Dir, value)
	}
	_, err := os.Stat(value)
	return err == nil
}
