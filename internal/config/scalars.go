package config

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/stream"
)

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
		if err != nil || n < 0 || math.IsNaN(n) {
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

// body takes text as it is, and turns anything else into JSON.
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
