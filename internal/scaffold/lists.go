package scaffold

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/traffic/route"
)

// listProbes ask the live API for lists that a recording has asked it for.
type listProbes struct {
	Probes []listProbe
	// Origin is where the recordings went. Header carried their credential, and is empty if they do not show one.
	Origin, Header string
	settings
}

type listProbe struct {
	Name, Path string
	Needs      []string
	Paginate   map[string]string
	// Each is where the list has its items, and ID the key of each that its own URL was seen to end in.
	Each, ID string
}

const tokenVariable = "API_TOKEN"

var (
	parameter        = regexp.MustCompile(`\{([^{}/]*)\}`)
	credentialHeader = regexp.MustCompile(`(?i)["'\s]((?:[\w-]+-)?(?:auth-token|api-key|private-token|access-token))["']?[:,)]`)
)

func (p *plan) addLists(r *repository, recorded recordings) {
	const mostLists = 5
	lists := &listProbes{settings: settings{Secrets: []string{tokenVariable}}}
	for _, c := range recorded.lists() {
		if len(lists.Probes) == mostLists {
			break
		}
		text := recordedText(c.list) + recordedText(c.item)
		asked := slices.DeleteFunc(urlsIn(text), func(u *url.URL) bool { return !fits(c.list.ID.Route, u.Path) })
		if len(asked) == 0 || lists.Origin != "" && lists.Origin != originOf(asked[0]) {
			continue
		}
		planned := listProbe{Needs: []string{tokenVariable}, Paginate: pagingOf(c.list, c.items, asked), Each: c.items.String()}
		if !slices.ContainsFunc(asked, func(u *url.URL) bool { return !hasCredential(u, planned.Paginate["param"]) }) {
			continue
		}
		planned.Path = parameter.ReplaceAllStringFunc(c.list.ID.Route, func(reference string) string {
			name := "API_" + strings.ToUpper(strings.Join(naming.Words(reference), "_"))
			planned.Needs = append(planned.Needs, name)
			return variable(name)
		})
		if slices.ContainsFunc(lists.Probes, func(known listProbe) bool { return known.Path == planned.Path }) {
			continue
		}
		if c.item != nil {
			planned.ID = idOf(c.list.Root.At(c.items), c.item.ID.Route, text)
		}
		planned.Name = p.name("live-"+regexp.MustCompile(`\w+/\{[^{}]*\}`).ReplaceAllString(c.list.ID.Route, ""), "live")
		lists.add(settings{Variables: planned.Needs[1:]})
		lists.Probes = append(lists.Probes, planned)
		lists.Origin = originOf(asked[0])
		lists.Header = cmp.Or(lists.Header, headerIn(text))
	}
	if len(lists.Probes) == 0 {
		return
	}
	// Most recorders strip the credential, and then their code names its header.
	for i := 0; i < len(r.files) && lists.Header == ""; i++ {
		if filepath.Ext(r.files[i]) == ".go" {
			lists.Header = headerIn(readText(r.files[i]))
		}
	}
	p.Lists = lists
}

// hasCredential tells a token in the query from the cursor, which the contract's questions do not.
func hasCredential(address *url.URL, cursor string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(address.Query())), func(key string) bool { return key != cursor && secret.LooksSecret(key) })
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

func headerIn(text string) string {
	if match := credentialHeader.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// recordedText returns the first few files that hold a contract, which may be nil.
func recordedText(c *schema.Contract) (text string) {
	const mostFiles = 3
	var files []string
	for i := 0; c != nil && i < len(c.Replies) && len(files) < mostFiles; i++ {
		if file := c.Replies[i].At.File; !slices.Contains(files, file) {
			files = append(files, file)
			text = text + readText(file)
		}
	}
	return text
}

func fits(template, path string) bool { return route.Fits(route.Split(template), route.Split(path)) }

// itemsOf returns the path of a body's items, if it is a list of objects or holds just one such.
func itemsOf(root *schema.Node) (items schema.Path) {
	isList := func(n *schema.Node) bool { return n.Elem != nil && len(n.Elem.Fields) > 0 }
	if isList(root) {
		return schema.Path{schema.AnyElem}
	}
	for _, key := range root.FieldNames() {
		switch {
		case naming.IsIdentity(key):
			return nil // it is one thing
		case !isList(root.Fields[key]):
		case items != nil:
			return nil
		default:
			items = schema.Path{schema.Field(key), schema.AnyElem}
		}
	}
	return items
}

// idOf returns the path of the item's field whose recorded value ends a recorded URL, or "".
func idOf(item *schema.Node, itemRoute, text string) string {
	for _, address := range urlsIn(text) {
		if !fits(itemRoute, address.Path) {
			continue
		}
		value := regexp.QuoteMeta(address.Path[strings.LastIndexByte(address.Path, '/')+1:])
		var keys []string
		for _, match := range regexp.MustCompile(`"(\w+)\\?":\s*(?:\\?")?`+value+`[\\",}\s]`).FindAllStringSubmatch(text, -1) {
			if item.Fields[match[1]] != nil {
				keys = append(keys, match[1])
			}
		}
		if len(keys) > 0 {
			// Of id and project_id, which can be equal, the shorter is the item's own.
			return schema.Path{schema.Field(slices.MinFunc(keys, func(a, b string) int { return len(a) - len(b) }))}.String()
		}
	}
	return ""
}

var cursorWords = naming.NewWordList(`cursor token marker after continuation continue`)

// pagingOf returns nil unless the recordings show how the next page is reached.
func pagingOf(list *schema.Contract, items schema.Path, asked []*url.URL) map[string]string {
	next := diff.NextPage(list.Root, nil)
	switch {
	case list.Paged:
		return map[string]string{"link": "true"}
	case next != nil && list.Root.At(next).Format == schema.URL:
		return map[string]string{"next": next.String()}
	}
	for _, address := range asked {
		for _, key := range slices.Sorted(maps.Keys(address.Query())) {
			switch words := strings.Join(naming.Words(key), " "); {
			case next != nil && cursorWords.In(key):
				return map[string]string{"cursor": next.String(), "param": key}
			case words == "page" || words == "page number":
				return map[string]string{"page": key, "items": items[:len(items)-1].String()}
			}
		}
	}
	return nil
}
