package scaffold

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic/route"
)

// recordedSet is the contracts of some cassettes or archives.
type recordedSet struct {
	*schema.Set
	files []observe.Found
}

type recordedSets []recordedSet

// recordedCall is one exchange of a recording. It may hold secrets.
type recordedCall struct {
	url    *url.URL
	answer []byte
}

// callsIn returns nothing for a file that cannot be read, which then is no evidence.
func callsIn(name string) (calls []recordedCall) {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	exchanges, _ := format.Exchanges(file)
	for _, exchange := range exchanges {
		address, err := url.Parse(exchange.URL)
		if err == nil && probe.IsURL(exchange.URL) {
			calls = append(calls, recordedCall{url: address, answer: exchange.Body})
		}
	}
	return calls
}

// hosts lists those that a sample of the files calls.
func (all recordedSets) hosts() []string {
	const sampled = 100
	hosts := map[string]bool{}
	for _, set := range all {
		for i := 0; i < len(set.files); i += 1 + len(set.files)/sampled {
			for _, call := range callsIn(set.files[i].Path) {
				hosts[hostPattern(call.url.Hostname())] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}

// hostPattern has a wildcard for what may name a region or a bucket: logs.s3.example.com gives *.example.com.
func hostPattern(host string) string {
	labels := strings.Split(host, ".")
	if len(labels) <= 3 || net.ParseIP(host) != nil {
		return host
	}
	return "*." + strings.Join(labels[len(labels)-2:], ".")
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
func (all recordedSets) lists() (lists []recordedList) {
	for _, set := range all {
		gets := map[string]*schema.Contract{}
		for _, c := range set.Sorted() {
			if c.ID.Method == "GET" && c.ID.Status == 200 && c.ID.Operation == "" && c.Root != nil {
				gets[route.Key(c.ID.Route)] = c
			}
		}
		for key, c := range gets {
			items := itemsOf(c.Root)
			if items != nil && needsNoValues(c) {
				item := gets[strings.TrimSuffix(key, "/")+"/{}"]
				lists = append(lists, recordedList{list: c, item: item, items: items})
			}
		}
	}
	slices.SortFunc(lists, func(a, b recordedList) int {
		return cmp.Or(b.tests()-a.tests(), a.list.ID.Compare(b.list.ID))
	})
	return lists
}

func needsNoValues(c *schema.Contract) bool {
	unfiltered := slices.ContainsFunc(c.Questions, func(q schema.Question) bool { return q.Query == "" })
	belowAnID := strings.Contains(c.ID.Route, "{id}") || strings.HasSuffix(route.Key(c.ID.Route), "}")
	return unfiltered && !belowAnID
}

// files returns the first few files that hold the list, and the first few that hold its items.
func (l recordedList) files() []string {
	const mostFiles = 3
	var files []string
	for _, c := range []*schema.Contract{l.list, l.item} {
		var own []string
		for i := 0; c != nil && i < len(c.Replies) && len(own) < mostFiles; i++ {
			own = collect.Distinct(append(own, c.Replies[i].At.File))
		}
		files = append(files, own...)
	}
	return collect.Distinct(files)
}
