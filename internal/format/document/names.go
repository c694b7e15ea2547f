package document

import (
	"regexp"
	"strings"
)

// The endings of the files that drift expects to be able to read. A format is told by content, so they only decide
// whether a file that cannot be read is an error, and which error.
const (
	jsonOrYAMLEndings = `json|jsonl|ndjson|har|ya?ml|tfstate`
	graphQLEndings    = `graphqls?|gql`
	logEndings        = `log`
)

var (
	jsonOrYAMLEnding = ending(jsonOrYAMLEndings)
	graphQLEnding    = ending(graphQLEndings)
	// DataEnding matches any of those endings, such as .json or .har.gz.
	DataEnding = ending(jsonOrYAMLEndings, graphQLEndings, logEndings)
)

func ending(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.(?:` + strings.Join(alternatives, "|") + `)(?:\.gz)?$`)
}

// NamedAsJSONOrYAML reports whether a file's name promises JSON or YAML.
func NamedAsJSONOrYAML(name string) bool { return jsonOrYAMLEnding.MatchString(name) }

// NamedAsGraphQL reports whether a file's name promises a GraphQL schema or queries.
func NamedAsGraphQL(name string) bool { return graphQLEnding.MatchString(name) }
