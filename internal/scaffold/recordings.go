package scaffold

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// recording is the contracts of some recorded files.
type recording struct {
	*schema.Set
	files []observe.Found
}

type recordings []recording

// requestURL matches in a cassette, where a body's own keys are quoted, and in HAR, where they are escaped.
var requestURL = map[bool]*regexp.Regexp{
	false: regexp.MustCompile(`[\s{]url: *["']?(https?://[^\s"']+)`),
	true:  regexp.MustCompile(`"url": *"(https?://[^\s"]+)`),
}

func urlsIn(text string) (urls []*url.URL) {
	isJSON := strings.HasPrefix(strings.TrimSpace(text), "{")
	for _, match := range requestURL[isJSON].FindAllStringSubmatch(text, -1) {
		if parsed, err := url.Parse(strings.ReplaceAll(match[1], `\u0026`, "&")); err == nil {
			urls = append(urls, parsed)
		}
	}
	return urls
}

// hosts lists those that a sample of the files calls, with a wildcard for what may name a region or a bucket.
func (all recordings) hosts() (hosts []string) {
	const sampled = 100
	for _, r := range all {
		for i := 0; i < len(r.files); i += 1 + len(r.files)/sampled {
			for _, address := range urlsIn(readText(r.files[i].Path)) {
				labels := strings.Split(address.Hostname(), ".")
				if len(labels) > 3 && net.ParseIP(address.Hostname()) == nil {
					labels = append([]string{"*"}, labels[len(labels)-2:]...)
				}
				hosts = append(hosts, strings.Join(labels, "."))
			}
			slices.Sort(hosts)
			hosts = slices.Compact(hosts)
		}
	}
	return hosts
}

// recordedList is the GET of a list, with that of its items if that was recorded too.
type recordedList struct {
	list, item *schema.Contract
	items      schema.Path
}

func (l recordedList) tests() int {
	if l.item == nil {
		return len(l.list.Tests())
	}
	return len(l.list.Tests()) + len(l.item.Tests())
}

// lists puts first those that the most tests rely on. One that was only ever asked with
// a filter, or below an id, is left out: the values for those would be a guess.
func (all recordings) lists() (lists []recordedList) {
	for _, set := range all {
		gets := map[string]*schema.Contract{}
		for _, c := range set.Sorted() {
			if c.ID.Method == "GET" && c.ID.Status == 200 && c.ID.Operation == "" && c.Root != nil {
				gets[route.Key(c.ID.Route)] = c
			}
		}
		for key, c := range gets {
			unfiltered := slices.ContainsFunc(c.Questions, func(q schema.Question) bool { return q.Query == "" })
			if items := itemsOf(c.Root); items != nil && unfiltered && !strings.Contains(c.ID.Route, "{id}") && !strings.HasSuffix(key, "}") {
				lists = append(lists, recordedList{c, gets[strings.TrimSuffix(key, "/")+"/{}"], items})
			}
		}
	}
	slices.SortFunc(lists, func(a, b recordedList) int { return cmp.Or(b.tests()-a.tests(), a.list.ID.Compare(b.list.ID)) })
	return lists
}
