package stream

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// The YAML library gives its errors only as text, so these patterns take that apart.
var (
	yamlTextForNumber = lazy.Regexp(`^cannot unmarshal !!str .* into int$`)
	yamlLine          = lazy.Regexp(`line (\d+): ([^\n]*)`)
	yamlQuote         = lazy.Regexp("(?s) `.*| \".*| '[^']{2,}'")
)

var errTextForNumber = errors.New("this is not valid YAML of its kind: " +
	"a value here is text, where the format requires a whole number; correct it")

// ExplainYAML rewrites a YAML parser's error about data without the content it quotes.
func ExplainYAML(err error, data []byte) error {
	if strings.Contains(err.Error(), "excessive aliasing") {
		return errors.New("the YAML's aliases expand past the limit; write the repeated parts out")
	}
	match := yamlLine().FindStringSubmatch(err.Error())
	line := 1 // which the parser does not name
	if match != nil {
		line, _ = strconv.Atoi(match[1]) // only digits match
	}
	if match != nil && yamlTextForNumber().MatchString(match[2]) {
		return &LineError{Line: line, Err: errTextForNumber}
	}
	if at, advice := yamlSlip(data, line); advice != "" {
		return &LineError{Line: at, Err: errors.New("this is not valid YAML: " + advice)}
	}
	if match == nil {
		_, cause, _ := strings.Cut(err.Error(), "yaml: ")
		return invalidYAML(cause)
	}
	return &LineError{Line: line, Err: invalidYAML(match[2])}
}

func invalidYAML(cause string) error {
	cause = yamlQuote().ReplaceAllString(cause, "")
	return fmt.Errorf("this is not valid YAML of its kind (%s); correct it, or save the file again", cause)
}
