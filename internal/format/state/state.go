// Package state reads Terraform's state and Pulumi's stack exports and checkpoints.
//
// It takes a state file, or what `show -json` prints of a state or a plan. Instances gives the stored resources as
// they are, secrets included. Format gives one contract for each kind of resource, which holds no value. It assumes
// that a state marks its secrets, and that any key of a map may be the user's own word.
package state

import (
	"errors"
	"io"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Format is state in any of its forms.
var Format = document.Format{Name: "state", Matches: matches, Read: read}

func matches(outline *document.Outline) bool { return decoderFor(outline) != nil }

var errEncrypted = errors.New("this state is encrypted; use the output of `tofu show -json`")

// decoderFor tells the form of a state, and is nil for any other document.
func decoderFor(outline *document.Outline) func([]byte) ([]Instance, error) {
	switch {
	case !outline.JSON:
	case outline.Has("version", "deployment.manifest"),
		outline.Has("version", "deployment.resources"),
		outline.Has("version", "checkpoint.stack", "checkpoint.latest"):
		return decodeStack
	case outline.Has("encrypted_data", "encryption_version"),
		outline.Has("encrypted_data", "lineage", "serial"):
		return func([]byte) ([]Instance, error) { return nil, errEncrypted }
	case outline.Has("format_version", "planned_values"),
		outline.Has("format_version", "prior_state"),
		outline.Has("format_version", "terraform_version", "resource_changes"):
		return decodePlan
	case outline.Has("format_version", "values.root_module"),
		outline.Has("format_version", "terraform_version", "values"):
		return decodeShown
	case outline.Has("version", "terraform_version", "serial"),
		outline.Has("version", "lineage"),
		outline.Has("version", "resources.mode", "resources.instances"):
		return decodeRaw
	}
	return nil
}

// Instances reads the instances of a state in any form, however it was saved.
func Instances(source io.Reader) ([]Instance, error) {
	text, err := stream.Text(source)
	if err != nil {
		return nil, err
	}
	data, err := (&document.Document{Reader: text}).Bytes()
	if err != nil {
		return nil, err
	}
	outline := document.NewOutline(data)
	if decode := decoderFor(outline); decode != nil {
		return decode(data)
	}
	if outline.Has("encrypted_data") {
		return nil, errEncrypted
	}
	if isShownEmpty(data) {
		return nil, nil
	}
	return nil, errors.New("this is not state; use terraform.tfstate, " +
		"or the output of `terraform show -json` or `pulumi stack export`")
}

// isShownEmpty tells what `show -json` prints for a state without resources.
func isShownEmpty(data []byte) bool {
	start := string(data[:min(len(data), 100)])
	return strings.Join(strings.Fields(start), "") == `{"format_version":"1.0"}`
}

func read(doc *document.Document) ([]*schema.Set, error) {
	instances, err := Instances(doc)
	if err != nil {
		return nil, err
	}
	set, err := shapes(instances, doc.Inference)
	switch {
	case err != nil || len(set.Contracts) > 0:
	case len(instances) > 0:
		err = errors.New("every resource of this state is in the flat form of Terraform 0.11, " +
			"which has no types to inspect; run `terraform apply -refresh-only` to rewrite it")
	default:
		err = errors.New("this state holds no resource, so there is nothing to inspect")
	}
	return []*schema.Set{set}, err
}
