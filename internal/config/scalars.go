package config

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/stream"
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
var variable = regexp.MustCompile(`\$\$\{|\$\{(\w+)(:-[^}]*)?\}`)

// expand fills in a scalar's variables. An empty one counts as missing, since
// that is how GitHub passes a secret that does not exist.
func (d *decoder) expand(node *yaml.Node, at position) (text string, complete bool) {
	complete = true
	text = variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		match := variable.FindStringSubmatch(reference)
		name := match[1]
		fallback := match[2]
		if name == "" {
			return "${"
		}
		if name == eachVariable && d.scope.each != "" {
			return d.scope.each
		}
		forSlack := strings.HasPrefix(at.key, "slack.")
		if forSlack {
			d.scope.slackVariables = append(d.scope.slackVariables, name)
		}
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			d.scope.values[name] = value
			return value
		}
		if fallback != "" {
			return strings.TrimPrefix(fallback, ":-")
		}
		complete = false
		unset := &d.scope.unset
		if forSlack {
			unset = &d.scope.slackUnset
		}
		*unset = append(*unset, d.errorAt(node, position{}, "%s needs ${%s}, which is not set; export it, or give a default as ${%s:-value}", at.key, name, name))
		return ""
	})
	return text, complete
}

// parsePlain reads a whole number, a number or a truth value into target.
func parsePlain(text string, target reflect.Value) error {
	switch target.Kind() {
	case reflect.Int:
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
		target.SetInt(int64(n))
	case reflect.Float64:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || !(n >= 0) {
			return fmt.Errorf("%q is not a number of 0 or more", text)
		}
		target.SetFloat(n)
	default:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			target.SetBool(true)
		case "false", "no", "off", "0":
			target.SetBool(false)
		default:
			return fmt.Errorf("%q is neither true nor false", text)
		}
	}
	return nil
}

func (d *decoder) body(node *yaml.Node, at position) Body {
	if node.Kind == yaml.ScalarNode {
		text, _ := d.expand(node, at)
		return Body(text)
	}
	// Keys and scalars stay as they were typed, which in Go values they would not: 2024-01-01 stays that text.
	spelling := stream.Spelling{Repeated: d.repeated(at), Text: func(scalar *yaml.Node) string {
		text, _ := d.expand(scalar, at)
		return text
	}}
	return Body(spelling.AppendJSON(nil, node))
}
