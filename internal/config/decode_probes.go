package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/stream"
)

// eachVariable stands for the value of for_each.
const eachVariable = "each"

// probes decodes the list of probes. One with for_each is decoded once as written, and then again for each value.
func (d *decoder) probes(node *yaml.Node, at position) (probes []Probe) {
	items, at := d.items(node, at)
	for _, item := range items {
		item = stream.Target(item)
		if isNull(item) {
			continue
		}
		mistakes := len(d.errs)
		written := d.probe(item, at, "")
		if len(written.ForEach) == 0 || len(d.errs) > mistakes {
			probes = append(probes, written)
			continue
		}
		for _, value := range written.ForEach {
			if err := d.expansion.Admit(item); err != nil {
				d.errs = append(d.errs, stream.Locate(d.file, err))
				return nil
			}
			member := d.probe(item, at, value)
			member.Family = member.Name
			member.Name += "-" + value
			probes = append(probes, member)
		}
	}
	return probes
}

// probe decodes one probe, with each as the value of ${each}. It has a scope of its own, so that a missing
// variable fails it alone.
func (d *decoder) probe(node *yaml.Node, at position, each string) (probe Probe) {
	for i := 0; i+1 < len(node.Content); i += 2 {
		if canonicalKey(node.Content[i].Value) == "name" {
			at.context = fmt.Sprintf("probe %q: ", node.Content[i+1].Value)
		}
	}
	outer := d.scope
	d.scope = newScope()
	at.key = ""
	d.scope.each = each
	d.structure(node, reflect.ValueOf(&probe).Elem(), at)
	if lacking := probe.Lacking(); len(lacking) > 0 {
		needed := strings.Join(lacking, " and ")
		err := probe.errorf("needs", "it needs %s; export it, or add it to the workflow's secrets", needed)
		d.scope.unset = []error{err}
	}
	probe.Variables = d.scope.values
	probe.Unset = errors.Join(d.scope.unset...)
	d.scope = outer
	return probe
}
