package scaffold

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

// liveProbe is a GET that needs no id, with the GET of its items if there is one.
type liveProbe struct {
	Name, URL             string
	Each, ItemURL, IDPath string
}

var (
	parameter        = regexp.MustCompile(`\{([^{}/]*)\}`)
	recordedHost     = regexp.MustCompile(`(?m)^\s*"?url"?: *["']?(https?://[\w.:-]+)/`)
	credentialHeader = regexp.MustCompile(`(?i)\b((?:x-[\w-]*)?(?:auth-token|api-?key|private-token|access-token))["']?[:,]`)
)

// propose adds read-only probes for the lists among a set's endpoints.
func (p *plan) propose(set *schema.Set, sample observe.Found) {
	gets := map[string]*schema.Contract{}
	for _, contract := range set.Sorted() {
		if endpoint := contract.ID; endpoint.Method == "GET" && endpoint.Status == 200 && endpoint.Operation == "" && contract.Root != nil {
			gets[strings.Join(set.BasePaths[:min(1, len(set.BasePaths))], "")+endpoint.Route] = contract
		}
	}
	keys := map[string]string{}
	for template := range gets {
		keys[route.Key(template)] = template
	}
	for _, template := range slices.Sorted(maps.Keys(gets)) {
		list, extension := strings.TrimSuffix(template, ".json"), ""
		if list != template {
			extension = ".json"
		}
		if parent, isItem := strings.CutSuffix(route.Key(list), "/{}"); isItem && keys[parent+extension] == "" && isPlural(parent) {
			// Tests often create and get without ever listing; REST says where the list is.
			list = list[:strings.LastIndex(list, "/")]
			p.addLive(list+extension, template, guessItems(set, gets[template], list))
		} else if !isItem {
			p.addLive(template, keys[route.Key(list)+"/{}"+extension], findItems(set, gets[template].Root))
		}
	}
	if data, err := stream.ReadFile(sample.Path, 64*stream.MiB); err == nil {
		if match := recordedHost.FindSubmatch(data); match != nil && p.Host == "" && set.Kind == schema.Responses {
			p.Host = string(match[1])
		}
		if match := credentialHeader.FindSubmatch(data); match != nil && p.Header == "" {
			p.Header = string(match[1])
		}
	}
}

func isPlural(path string) bool { return strings.HasSuffix(path, "s") }

// items is where a list has its items, and which of their keys is the id.
type items struct {
	each schema.Path
	id   string
}

func idOf(item *schema.Node) string {
	for _, key := range []string{"id", "uuid", "sid", "slug", "name"} {
		if item.Child(schema.Field(key)) != nil {
			return key
		}
	}
	return ""
}

func findItems(set *schema.Set, root *schema.Node) items {
	root = set.Resolve(root)
	if id := idOf(set.Resolve(root.Elem)); id != "" {
		return items{schema.Path{schema.AnyElem}, id}
	}
	for step, field := range root.Children {
		if id := idOf(set.Resolve(set.Resolve(field).Elem)); id != "" {
			return items{schema.Path{step, schema.AnyElem}, id}
		}
	}
	return items{}
}

// guessItems takes a list that was never seen to be keyed by its own name.
func guessItems(set *schema.Set, item *schema.Contract, list string) items {
	root := set.Resolve(item.Root)
	id := idOf(root)
	for _, field := range root.Children {
		if len(root.Fields) == 1 {
			id = idOf(set.Resolve(field))
		}
	}
	return items{schema.Path{schema.Field(strings.ReplaceAll(list[strings.LastIndex(list, "/")+1:], "-", "_")), schema.AnyElem}, id}
}

func (p *plan) addLive(list, item string, found items) {
	// A zone or an account can come from the environment, but an id should not.
	if strings.Contains(list, "{id}") || strings.Count(list, "{") > 2 {
		return
	}
	fill := func(template string) string {
		return parameter.ReplaceAllStringFunc(template, func(reference string) string {
			variable := "API_" + strings.ToUpper(strings.Join(schema.Words(reference), "_"))
			if !slices.Contains(p.Variables, variable) {
				p.Variables = append(p.Variables, variable)
			}
			return "${" + variable + "}"
		})
	}
	live := liveProbe{URL: "${API_URL}" + fill(list)}
	if slices.ContainsFunc(p.Live, func(known liveProbe) bool { return known.URL == live.URL }) {
		return
	}
	if item != "" && found.id != "" {
		live.Each, live.IDPath = found.each.String(), schema.Path{schema.Field(found.id)}.String()
		live.ItemURL = strings.TrimSuffix(live.URL, ".json") + "/{id}" + item[strings.LastIndex(item, "}")+1:]
	}
	live.Name = p.name("live-"+regexp.MustCompile(`\w+/\{[^{}]*\}|\.json$`).ReplaceAllString(list, ""), "live")
	p.Live = append(p.Live, live)
}
