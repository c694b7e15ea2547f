package config

import (
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/lazy"
)

// scope gathers the variables of one probe, or of the rest of the file.
type scope struct {
	values map[string]string
	unset  []error
	// each is the value of for_each that a probe is being read for.
	each string
	// slackUnset only matters to a run that sends alerts.
	slackUnset []error
	// slackVariables are those of the Slack settings, which no child gets.
	slackVariables []string
}

func newScope() *scope { return &scope{values: map[string]string{}} }

// variable matches ${NAME}, ${NAME:-default}, and $${ for a literal ${.
var variable = lazy.Regexp(`\$\$\{|\$\{(\w+)(:-[^}]*)?\}`)

// expand fills in a scalar's variables. complete is false if one of them is missing.
func (d *decoder) expand(node *yaml.Node, at position) (text string, complete bool) {
	complete = true
	text = variable().ReplaceAllStringFunc(node.Value, func(reference string) string {
		match := variable().FindStringSubmatch(reference)
		name := match[1]
		if name == "" {
			return "${"
		}
		if value, isSet := d.scope.lookUp(name, at); isSet {
			return value
		}
		if fallback, hasFallback := strings.CutPrefix(match[2], ":-"); hasFallback {
			return fallback
		}
		complete = false
		d.noteUnset(node, at, name)
		return ""
	})
	return text, complete
}

// lookUp returns a variable's value, and notes its use. An empty one counts as missing, since that is how GitHub
// passes a secret that does not exist.
func (s *scope) lookUp(name string, at position) (value string, isSet bool) {
	if name == eachVariable && s.each != "" {
		return s.each, true
	}
	if at.inSlack {
		s.slackVariables = append(s.slackVariables, name)
	}
	value = strings.TrimSpace(os.Getenv(name))
	if value == "" {
		return "", false
	}
	s.values[name] = value
	return value, true
}

func (d *decoder) noteUnset(node *yaml.Node, at position, name string) {
	const message = "%s needs ${%s}, which is not set; export it, or give a default as ${%[2]s:-value}"
	err := d.errorAt(node, position{}, message, at.key, name)
	if at.inSlack {
		d.scope.slackUnset = append(d.scope.slackUnset, err)
	} else {
		d.scope.unset = append(d.scope.unset, err)
	}
}
