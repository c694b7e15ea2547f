package codec

import (
	"bytes"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
)

func TestXMLValue(t *testing.T) {
	for document, want := range map[string]string{
		`<vm><ip> a </ip><ip>b</ip></vm>`:                               `{"vm":{"ip":"a","ip":"b"}}`,
		`<n:vm xmlns:n="x" id="1"><gb unit="g">2</gb></n:vm>`:           `{"vm":{"@id":"1","gb":{"@unit":"g","#text":"2"}}}`,
		`<vm xmlns:xsi="x"><ip xsi:nil="true"/><os/></vm>`:              `{"vm":{"ip":null,"os":""}}`,
		`<?xml version="1.0" encoding="ISO-8859-1"?><os>` + "\xe9</os>": `{"os":"é"}`,
		`<vm><os>`:  ``,
		`<vm></os>`: ``,
	} {
		if got := string(bytes.TrimSpace(XMLValue([]byte(document)).Value)); got != want {
			t.Errorf("%s: got %s, want %s", document, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	json := Value{Value: []byte(`{"vms":[{"id":1},{"id":null},7,{"id":"b"},{"id":3}],"by":{"x":4,"y":5}}`)}
	xml := XMLValue([]byte(`<vms><vm><id>1</id></vm><vm><id>2</id></vm></vms>`))
	for _, tc := range []struct {
		body       Value
		path, want string
	}{
		{json, "$.vms[*].id", "1 b"},
		{json, "$.by.*", "4 5"},
		{json, "$.by[*]", ""},
		{json, "$.vms.id", ""},
		{xml, "$.vms.vm[*].id", "1 2"},
	} {
		path, _ := schema.ParsePath(tc.path)
		var texts []string
		for _, value := range tc.body.Select(path, 2) {
			texts = append(texts, value.Text())
		}
		if got := strings.Join(texts, " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.path, got, tc.want)
		}
	}
}
