package scaffold

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/traffic"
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
	Paginate   map[string]string
	// Each is where the list has its items, and ID the key of each that its own URL was seen to end in.
	Each, ID string

	origin string
	// variables hold the parameters of Path.
	variables []string
}

// Needs lists the variables without which the probe cannot run.
func (l listProbe) Needs() []string { return append([]string{tokenVariable}, l.variables...) }

const tokenVariable = "API_TOKEN"

var (
	parameter = regexp.MustCompile(`\{([^{}/]*)\}`)
	// namedParameter is a parameter with the word before it, as in zones/{zone}.
	namedParameter   = regexp.MustCompile(`\w+/\{[^{}]*\}`)
	credentialHeader = regexp.MustCompile(
		`(?i)["'\s]((?:[\w-]+-)?(?:auth-token|api-key|private-token|access-token))["']?[:,)]`)
)

func (p *proposal) addLists(r *repository, recorded recordedSets) {
	const mostLists = 5
	lists := &listProbes{settings: settings{Secrets: []string{tokenVariable}}}
	var evidence []string
	for _, list := range recorded.lists() {
		if len(lists.Probes) == mostLists {
			break
		}
		proposed, ok := list.probe()
		if !ok || !lists.admits(proposed) {
			continue
		}
		proposed.Name = p.name("live-"+namedParameter.ReplaceAllString(list.list.ID.Route, ""), "live")
		lists.add(settings{Variables: proposed.variables})
		lists.Probes = append(lists.Probes, proposed)
		lists.Origin = proposed.origin
		evidence = append(evidence, list.files()...)
	}
	if len(lists.Probes) == 0 {
		return
	}
	// Most recorders strip the credential, and then their code names its header.
	lists.Header = credentialHeaderIn(append(evidence, r.goFiles()...))
	p.Lists = lists
}

// admits keeps the probes to one API, and to one for each path.
func (l *listProbes) admits(proposed listProbe) bool {
	sameAPI := l.Origin == "" || l.Origin == proposed.origin
	return sameAPI && !slices.ContainsFunc(l.Probes, func(known listProbe) bool { return known.Path == proposed.Path })
}

// probe reports false if the list was never asked for without a credential in its query.
func (l recordedList) probe() (proposed listProbe, ok bool) {
	var calls []recordedCall
	for _, file := range l.files() {
		calls = append(calls, callsIn(file)...)
	}
	asked := urlsOf(calls, l.list)
	proposed = listProbe{Paginate: pagingOf(l.list, l.items, asked), Each: l.items.String()}
	if !slices.ContainsFunc(asked, func(u *url.URL) bool { return !hasCredential(u, proposed.Paginate["param"]) }) {
		return listProbe{}, false
	}
	proposed.origin = asked[0].Scheme + "://" + asked[0].Host
	proposed.Path = parameter.ReplaceAllStringFunc(l.list.ID.Route, func(reference string) string {
		name := "API_" + strings.ToUpper(strings.Join(naming.Words(reference), "_"))
		proposed.variables = append(proposed.variables, name)
		return variable(name)
	})
	if l.item != nil {
		proposed.ID = l.idField(calls)
	}
	return proposed, true
}

// urlsOf returns the URLs of the calls that fit a contract's route.
func urlsOf(calls []recordedCall, c *schema.Contract) (urls []*url.URL) {
	for _, call := range calls {
		if route.Fits(route.Split(c.ID.Route), route.Split(call.url.Path)) {
			urls = append(urls, call.url)
		}
	}
	return urls
}

// hasCredential tells a token in the query from the cursor, which the contract's questions do not.
func hasCredential(address *url.URL, cursor string) bool {
	for key := range address.Query() {
		if key != cursor && secret.LooksSecret(key) {
			return true
		}
	}
	return false
}

// credentialHeaderIn searches text, since the readers keep no header that could hold a credential.
func credentialHeaderIn(files []string) string {
	for _, name := range files {
		if match := credentialHeader.FindStringSubmatch(readText(name)); match != nil {
			return match[1]
		}
	}
	return ""
}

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

// idField returns the path of the item's field whose recorded value ends the URL of an item, or "".
func (l recordedList) idField(calls []recordedCall) string {
	var answers []byte
	for _, call := range calls {
		plain, _ := traffic.PlainBody(call.answer) // one that is too large is no evidence
		answers = append(append(answers, plain...), '\n')
	}
	item := l.list.Root.At(l.items)
	for _, address := range urlsOf(calls, l.item) {
		value := address.Path[strings.LastIndexByte(address.Path, '/')+1:]
		keys := slices.DeleteFunc(keysOfValue(answers, value), func(key string) bool { return item.Fields[key] == nil })
		if len(keys) > 0 {
			// Of id and project_id, which can be equal, the shorter is the item's own.
			shortest := slices.MinFunc(keys, func(a, b string) int { return len(a) - len(b) })
			return schema.Path{schema.Field(shortest)}.String()
		}
	}
	return ""
}

// keysOfValue lists the keys under which some JSON has a value, as a string or as a number.
func keysOfValue(text []byte, value string) (keys []string) {
	member := regexp.MustCompile(`"(\w+)":\s*"?` + regexp.QuoteMeta(value) + `[",}\s]`)
	for _, match := range member.FindAllSubmatch(text, -1) {
		keys = append(keys, string(match[1]))
	}
	return keys
}

// cursorWords are in the names of the query keys that say where a page starts.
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
			words := strings.Join(naming.Words(key), " ")
			switch {
			case next != nil && cursorWords.In(key):
				return map[string]string{"cursor": next.String(), "param": key}
			case words == "page" || words == "page number":
				return map[string]string{"page": key, "items": items[:len(items)-1].String()}
			}
		}
	}
	return nil
}
