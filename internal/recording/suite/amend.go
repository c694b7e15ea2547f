package suite

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// amendment makes up for what tests give their provider in code. On a cassette they need no real address, and often
// no credential, but the binary sends nothing without them. Only a run shows which amendment is right.
type amendment struct {
	// addresses name the variables and attributes that get the API's base URL.
	addresses []string
	// credentials name the attributes that get a made-up one.
	credentials []string
}

const madeUpCredential = "drift-replay"

var addressName = lazy.Regexp(`(?i)(?:url|uri|endpoint|host|hostname|server|addr|address)$`)

// amendmentsFor returns those that are worth a try, the smallest first.
func amendmentsFor(settings provider.Settings, attributes provider.Attributes) []amendment {
	const most = 16 // each takes a process
	var placeholders, unsetAddresses, unsetCredentials []string
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		if namesAddress(name) && !slices.Contains(settings.Endpoints, name) {
			placeholders = append(placeholders, name)
		}
	}
	config := membersOf(settings.Config)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		isSet := config[name].Kind() == '"' && string(config[name]) != `""`
		switch {
		case !attributes[name].IsText || slices.Contains(settings.Endpoints, name):
		case namesAddress(name) && isSet:
			placeholders = append(placeholders, name)
		case namesAddress(name):
			unsetAddresses = append(unsetAddresses, name)
		case !isSet && (attributes[name].Sensitive || secret.LooksSecret(name)):
			unsetCredentials = append(unsetCredentials, name)
		}
	}

	// Of several ways to sign in, a provider may take only one.
	credentialChoices := [][]string{nil, unsetCredentials}
	credentialChoices = slices.AppendSeq(credentialChoices, slices.Chunk(unsetCredentials, 1))
	addressChoices := [][]string{nil, placeholders, slices.Concat(placeholders, unsetAddresses)}
	var all []amendment
	for _, credentials := range slices.CompactFunc(credentialChoices, slices.Equal) {
		for _, addresses := range slices.CompactFunc(slices.Clone(addressChoices), slices.Equal) {
			all = append(all, amendment{addresses: addresses, credentials: credentials})
		}
	}
	return all[1:min(len(all), 1+most)] // the first changes nothing
}

func namesAddress(name string) bool {
	return addressName().MatchString(name) && !strings.Contains(strings.ToLower(name), "proxy")
}

func membersOf(config jsontext.Value) map[string]jsontext.Value {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(config, &members); err != nil || members == nil {
		return map[string]jsontext.Value{} // it has no provider block
	}
	return members
}

// apply returns settings in which base, like every other URL, leads to drift.
func (a amendment) apply(settings provider.Settings, base string) provider.Settings {
	config := membersOf(settings.Config)
	set := func(name, value string) {
		if _, isVariable := settings.Env[name]; isVariable {
			settings.Env = settings.Env.With(process.Environment{name: value})
		} else {
			config[name], _ = jsontext.AppendQuote(nil, value) // it mends what is not UTF-8
		}
	}
	for _, name := range a.addresses {
		set(name, base)
	}
	for _, name := range a.credentials {
		set(name, madeUpCredential)
	}
	settings.Config, _ = json.Marshal(config, json.Deterministic(true)) // each member is JSON
	settings.Endpoints = proxy.AllEndpoints(settings.Env, settings.Config)
	return settings
}

// originOf returns the scheme and host that most of some requests went to.
func originOf(exchanges []*traffic.Exchange) string {
	commonest := "https://api.invalid" // where the cassette's were redacted
	counts := map[string]int{}
	for _, e := range exchanges {
		address, err := url.Parse(e.URL)
		if err != nil || address.Host == "" || !strings.HasPrefix(address.Scheme, "http") {
			continue
		}
		origin := address.Scheme + "://" + address.Host
		counts[origin]++
		if counts[origin] > counts[commonest] {
			commonest = origin
		}
	}
	return commonest
}

// basePathOf returns what a request lacks at the start of its path to be a recorded one, such as /v2; or "".
func basePathOf(request traffic.Request, exchanges []*traffic.Exchange) string {
	var missing []string
	for _, e := range exchanges {
		if prefix, found := strings.CutSuffix(route.PathOf(e.URL), route.PathOf(request.URL)); found {
			missing = append(missing, prefix)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return slices.Min(missing)
}
