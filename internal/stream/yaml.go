package stream

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	yamlLine  = regexp.MustCompile(`line (\d+): ([^\n]*)`)
	yamlQuote = regexp.MustCompile("(?s) `.*| \".*| '[^']{2,}'")
)

// ExplainYAML rewrites a YAML parser's error without the content it quotes.
func ExplainYAML(err error) error {
	if strings.Contains(err.Error(), "excessive aliasing") {
		return errors.New("the YAML's aliases expand past the limit; write the repeated parts out")
	}
	match := yamlLine.FindStringSubmatch(err.Error())
	if match == nil {
		_, cause, _ := strings.Cut(err.Error(), "yaml: ")
		return invalidYAML(cause)
	}
	line, _ := strconv.Atoi(match[1]) // only digits match
	return &LineError{Line: line, Err: invalidYAML(match[2])}
}

func invalidYAML(cause string) error {
	cause = yamlQuote.ReplaceAllString(cause, "")
	return fmt.Errorf("this is not valid YAML of its kind (%s); correct it, or save the file again", cause)
}

// Locate puts a file's name, and the line if err has one, in front of err.
func Locate(name string, err error) error {
	if at, ok := err.(*LineError); ok { //nolint:errorlint // a wrapped one already reads "line N"
		return fmt.Errorf("%s:%d: %w", name, at.Line, at.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
