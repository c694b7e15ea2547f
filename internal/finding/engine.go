package finding

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/urn"
)

// Engine knows the words of what runs a provider. drift's own sentences are written in Terraform's, which is the zero
// value.
type Engine struct {
	// words has the engine's own for each of Terraform's, and pattern finds those.
	words   map[string]string
	pattern *regexp.Regexp
}

// Pulumi is the engine of stacks and packages.
var Pulumi = newEngine(map[string]string{
	"terraform plan -refresh-only": "pulumi refresh --preview-only",
	"Apply no plan":                "Run no `pulumi up`",
	"Apply it":                     "Run `pulumi up`",
	"an apply":                     "a pulumi up",
	"apply":                        "pulumi up",
	"plan":                         "preview",
	"planned":                      "previewed",
	"configuration":                "program",
	"configurations":               "programs",
	"attributes":                   "properties",
	"ignores the attribute":        "lists the property in `ignoreChanges`",
	"ignores them":                 "lists them in `ignoreChanges`",
	"your state":                   "your stack",
	"from state":                   "from the stack",
})

func newEngine(words map[string]string) Engine {
	var phrases []string
	for phrase := range words {
		phrases = append(phrases, regexp.QuoteMeta(phrase))
	}
	pattern := regexp.MustCompile(`\b(?:` + strings.Join(phrases, "|") + `)\b`)
	pattern.Longest()
	return Engine{words: words, pattern: pattern}
}

// Say puts one of drift's own sentences into the engine's words. It is not for text that has a user's names in it.
func (e Engine) Say(text string) string {
	if e.pattern == nil {
		return text
	}
	return e.pattern.ReplaceAllStringFunc(text, func(phrase string) string { return e.words[phrase] })
}

// EngineOf goes by the addresses of some resources.
func EngineOf(addresses []string) Engine {
	isURN := func(address string) bool {
		_, ok := urn.Parse(address)
		return ok
	}
	if slices.ContainsFunc(addresses, isURN) {
		return Pulumi
	}
	return Engine{}
}

// Engine returns the one that the finding's reader uses.
func (f *Finding) Engine() Engine {
	isOfToken := func(id schema.ID) bool { return id.Sort == schema.ResourceSort && urn.IsToken(id.Subject) }
	if f.Kind == schema.PulumiPackage || urn.IsToken(f.Resource) || slices.ContainsFunc(f.Contracts, isOfToken) {
		return Pulumi
	}
	return EngineOf(f.Addresses)
}
