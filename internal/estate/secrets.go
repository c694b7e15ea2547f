package estate

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// findSecrets fills in the recording's secrets: the given ones, what the provider or
// the state marks as sensitive, and what a request or response names as a credential.
func (r *Recording) findSecrets(p *Program, given []string) {
	found := slices.Clone(given)
	if p.declared != nil {
		found = append(found, sensitiveIn(r.Config, p.declared.ConfigSchema.Block)...)
	}
	for _, read := range r.Reads {
		block := p.SchemaOf(read.Subject).Block
		found = slices.Concat(found, read.secrets, sensitiveIn(read.Subject.State, block), sensitiveIn(read.Config, block), sensitiveIn(read.stateJSON(), block))
		for _, exchange := range read.Exchanges {
			found = append(found, credentialsIn(exchange)...)
		}
	}
	for _, secret := range found {
		// Of a secret that is JSON, the API sees only the parts.
		if body := edit.Parse([]byte(secret)); body != nil && body.Root.Type.Has(schema.Object|schema.Array) {
			r.Secrets = append(r.Secrets, body.Root.Texts(schema.String)...)
		} else if secret != "" {
			r.Secrets = append(r.Secrets, secret)
		}
	}
	slices.Sort(r.Secrets)
	r.Secrets = slices.Compact(r.Secrets)
}

func (r *Read) stateJSON() []byte {
	state := cty.ObjectVal(r.Outcome.State)
	text, _ := ctyjson.Marshal(state, state.Type()) // empty if some value is unknown, which no read may leave
	return text
}

func sensitiveIn(text []byte, block *tfjson.SchemaBlock) []string {
	if body := edit.Parse(text); body != nil {
		return sensitiveBelow(body.Root, block)
	}
	return nil
}

// sensitiveBelow looks through whatever lists and maps lie between a block and its objects.
func sensitiveBelow(v *edit.Value, block *tfjson.SchemaBlock) (secrets []string) {
	for _, child := range v.Children {
		switch attribute, nested := block.Attributes[child.Key], block.NestedBlocks[child.Key]; {
		case nested != nil:
			secrets = append(secrets, sensitiveBelow(child, nested.Block)...)
		case attribute == nil:
			secrets = append(secrets, sensitiveBelow(child, block)...)
		case attribute.Sensitive || attribute.WriteOnly:
			secrets = append(secrets, child.Texts(schema.String)...)
		case attribute.AttributeNestedType != nil:
			secrets = append(secrets, sensitiveBelow(child, blockOf(attribute))...)
		}
	}
	return secrets
}

func credentialsIn(e *traffic.Exchange) (secrets []string) {
	const shortest = 8
	note := func(key, value string) {
		value = value[strings.LastIndexByte(value, ' ')+1:]
		if len(value) >= shortest && secret.NamesCredential(key) && !schema.FormatOf(value, false).IsTime() {
			secrets = append(secrets, value)
		}
	}
	_, query, _ := strings.Cut(e.URL, "?")
	form, _ := url.ParseQuery(query + "&" + e.RequestBody) // keeps the pairs that do parse
	for _, pairs := range []map[string][]string{e.RequestHeader, form} {
		for key, values := range pairs {
			note(key, values[0])
		}
	}
	for _, text := range [][]byte{[]byte(e.RequestBody), e.Body} {
		if body := edit.Parse(text); body != nil {
			body.Root.Walk(func(v *edit.Value) {
				if v.Type == schema.String && len(v.Text) >= shortest && secret.NamesCredential(v.Key) && !schema.FormatOf(v.Text, false).IsTime() {
					secrets = append(secrets, v.Text)
				}
			})
		}
	}
	return secrets
}

// valuesOf returns every value that the provider was given for a read, which may be nil.
func (r *Recording) valuesOf(read *Read) []string {
	values := slices.AppendSeq(slices.Clone(r.Secrets), maps.Values(r.Env))
	documents := [][]byte{r.Config}
	if read != nil {
		documents = append(documents, read.Subject.State, read.Config)
		values = append(values, read.ImportID)
		for _, value := range read.Flat {
			values = append(values, value)
		}
		for _, exchange := range read.Exchanges {
			documents = append(documents, exchange.Body)
		}
	}
	for i := 0; i < len(documents); i++ {
		body := edit.Parse(documents[i])
		if body == nil {
			values = append(values, string(documents[i]))
			continue
		}
		for _, value := range body.Root.Texts(schema.String | schema.Integer | schema.Number) {
			values = append(values, value)
			if value[0] == '{' || value[0] == '[' {
				documents = append(documents, []byte(value))
			}
		}
	}
	return values
}

// LongSecrets leaves out those that are so short that ordinary keys and words would hold them.
func (r *Recording) LongSecrets() []string {
	const shortest = 6
	return slices.DeleteFunc(slices.Clone(r.Secrets), func(secret string) bool { return len(secret) < shortest })
}
