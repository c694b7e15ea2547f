package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
)

func TestXMLBodies(t *testing.T) {
	for name, tc := range map[string]struct {
		old, new string
		want     []string
	}{
		"values and namespaces": {`<vm xmlns="a"><ip>a</ip></vm>`, `<n:vm xmlns:n="b"><n:ip>b</n:ip></n:vm>`, nil},
		"a lost element":        {`<vm><ip>a</ip><os>a</os></vm>`, `<vm><os>a</os></vm>`, []string{"field-removed $.vm.ip"}},
		"a lost attribute":      {`<vm id="a"><os>a</os></vm>`, `<vm><os>a</os></vm>`, []string{"field-removed $.vm['@id']"}},
		"text that gains one":   {`<vm><gb>1</gb></vm>`, `<vm><gb unit="a">1</gb></vm>`, nil},
		"text that loses one":   {`<vm><gb unit="a">1</gb></vm>`, `<vm><gb>1</gb></vm>`, []string{"field-removed $.vm.gb['@unit']"}},
		"one for many":          {`<vm><disk><gb>1</gb></disk><disk><gb>1</gb></disk></vm>`, `<vm><disk><gb>1</gb></disk></vm>`, nil},
		"many for one":          {`<vm><disk><gb>1</gb><os>a</os></disk></vm>`, `<vm><disk><gb>1</gb><os>a</os></disk><disk><os>a</os></disk></vm>`, []string{"became-optional $.vm.disk[*].gb"}},
		"none for one":          {`<vm><set><item>a</item></set></vm>`, `<vm><set/></vm>`, []string{"array-emptied $.vm.set.item"}},
		"one for none":          {`<vm><set/></vm>`, `<vm><set><item><a>a</a></item></set></vm>`, nil},
		"text for children":     {`<vm><os><a>a</a></os></vm>`, `<vm><os>a</os></vm>`, []string{"type-changed $.vm.os"}},
		"nil":                   {`<vm><ip>a</ip></vm>`, `<vm xmlns:xsi="x"><ip xsi:nil="true"/></vm>`, []string{"became-null $.vm.ip"}},
		"a fraction":            {`<vm><gb>1</gb><gb>2</gb></vm>`, `<vm><gb>1.5</gb></vm>`, []string{"format-changed $.vm.gb[*]"}},
		"an integer for one":    {`<vm><gb>1.5</gb><gb>2.5</gb></vm>`, `<vm><gb>1</gb></vm>`, nil},
		"a time":                {`<vm><born>2026-01-05T10:00:00Z</born></vm>`, `<vm><born> 2026-01-05 10:00:00 </born></vm>`, []string{"format-changed $.vm.born"}},
		"JSON in an element":    {`<vm><doc>{"a":1}</doc></vm>`, `<vm><doc><![CDATA[{"a":null}]]></doc></vm>`, []string{"became-null $.vm.doc"}},
		"a declared encoding":   {`<vm><os>é</os></vm>`, `<?xml version="1.0" encoding="ISO-8859-1"?><vm><os>` + "\xe9" + `</os></vm>`, nil},
		"cut short":             {`<vm><os>a</os></vm>`, `<vm><os>a`, []string{"body-truncated $"}},
		"JSON in place of XML":  {`<vm><os>a</os></vm>`, `{"os":"a"}`, []string{"body-not-json $"}},
		"XML in place of JSON":  {`{"os":"a"}`, `<vm><os>a</os></vm>`, []string{"body-not-json $"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.configure("probes: [{name: api, files: new.har}]")
			w.write("old.har", har(get("/vms/1", tc.old)))
			w.write("new.har", w.read("old.har"))
			w.drift(0, "record")
			w.write("new.har", har(get("/vms/1", tc.new)))
			equal(t, w.report(0, "diff", "old.har", "new.har", "--fail-on", "never").harmful(), tc.want)
			equal(t, w.report(0, "check", "--fail-on", "never").harmful(), tc.want)
			if name != "cut short" {
				w.drift(0, "record")
				w.drift(0, "check", "--fail-on", "warning")
				w.drift(0, "record").says("unchanged")
			}
		})
	}
}

func TestXMLFiles(t *testing.T) {
	w := newWorkspace(t)
	w.write("old.xml", `<?xml version="1.0"?><vm><ip>a</ip><os>a</os></vm>`)
	w.write("new.xml", "\uFEFF<vm>\r\n<os>a</os></vm>")
	equal(t, w.report(1, "diff", "old.xml", "new.xml").harmful(), []string{"field-removed $.vm.ip"})
	w.write("new.xml", "<vm>\n<os>value-canary</ip></vm>")
	w.drift(2, "diff", "old.xml", "new.xml").says("new.xml:2", "not valid XML").hides("canary")
}

func TestXMLIsPagedAndChained(t *testing.T) {
	w := newWorkspace(t)
	var size atomic.Value
	size.Store("<gb>1</gb>")
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/vms/vm-3":
			fmt.Fprintf(rw, "<vm><os>a</os>%s</vm>", size.Load())
		case r.URL.Path != "/vms":
			fmt.Fprint(rw, "<vm><os>a</os><gb>1</gb></vm>")
		case r.URL.Query().Get("token") == "":
			fmt.Fprint(rw, `<list><vms><vm><id>vm-1</id></vm><vm><id>vm-2</id></vm></vms><next>more</next></list>`)
		default:
			fmt.Fprint(rw, `<list><vms><vm><id>vm-3</id></vm></vms></list>`)
		}
	})
	w.configure(`probes: [{name: api, http: {url: %s/vms, paginate: {cursor: $.list.next, param: token}, then: [{each: "$.list.vms.vm[*]", url: "/vms/{id}"}]}}]`, url)
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info")
	size.Store("")
	equal(t, w.report(1, "check").harmful(), []string{"became-optional $.vm.gb"})
}
