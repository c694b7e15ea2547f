package credential

import (
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// SecretsIn returns the secrets that a recording is known to hold: those that it was given, what the
// provider or the state marks as sensitive, and what a request or response names as a credential.
// No contract may have one of them as a key or in a route.
func SecretsIn(r *recording.Recording, settings provider.Settings, described provider.Description) []string {
	found := slices.Concat(r.Secrets, sensitiveInConfig(settings, described))
	for _, entry := range r.Entries {
		found = append(found, entry.Call.Stored.Secrets...)
		attributes := described.Type(entry.Call.TypeID()).Attributes
		for _, document := range entry.Documents() {
			found = append(found, sensitiveIn(document, attributes)...)
		}
		for _, exchange := range entry.All() {
			found = append(found, credentialsIn(exchange)...)
		}
	}
	var parts []string
	for _, value := range found {
		// Of a secret that is JSON, the API sees only the parts.
		body := edit.Parse([]byte(value))
		switch {
		case body != nil && body.Root.Type.Has(schema.Object|schema.Array):
			parts = append(parts, body.Root.Texts(schema.String)...)
		case value != "":
			parts = append(parts, value)
		}
	}
	return collect.SortedUnion(parts)
}

func sensitiveInConfig(settings provider.Settings, described provider.Description) []string {
	config := edit.Parse(settings.Config)
	if config == nil {
		return nil
	}
	return sensitiveIn(config.Root, described.Config())
}

// sensitiveIn looks through whatever lists and maps lie between an attribute and its objects.
func sensitiveIn(v *edit.Value, attributes provider.Attributes) []string {
	var secrets []string
	for _, child := range v.Children {
		attribute, isAttribute := attributes[child.Key]
		switch {
		case !isAttribute:
			secrets = append(secrets, sensitiveIn(child, attributes)...)
		case attribute.Sensitive:
			secrets = append(secrets, child.Texts(schema.String)...)
		case attribute.Nested != nil:
			secrets = append(secrets, sensitiveIn(child, attribute.Nested)...)
		}
	}
	return secrets
}

// credentialsIn returns the values that an exchange has under a name such as client_token.
func credentialsIn(e *traffic.Exchange) []string {
	// A shorter value under such a name is more often a word, as in "key": "default".
	const shortest = 8
	var secrets []string
	note := func(name, value string) {
		if len(value) >= shortest && secret.NamesCredential(name) && !schema.FormatOf(value, false).IsTime() {
			secrets = append(secrets, value)
		}
	}
	_, query, _ := strings.Cut(e.URL, "?")
	form, _ := url.ParseQuery(query + "&" + e.RequestBody) // keeps the pairs that do parse
	for _, pairs := range []map[string][]string{e.RequestHeader, form} {
		for name, values := range pairs {
			afterScheme := strings.LastIndexByte(values[0], ' ') + 1 // as in "Bearer TOKEN"
			note(name, values[0][afterScheme:])
		}
	}
	for _, text := range [][]byte{[]byte(e.RequestBody), e.Body} {
		body := edit.Parse(text)
		if body == nil {
			continue
		}
		body.Root.Walk(func(v *edit.Value) {
			if v.Type == schema.String {
				note(v.Key, v.Text)
			}
		})
	}
	return secrets
}
