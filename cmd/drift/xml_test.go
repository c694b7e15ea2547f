package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
)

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
