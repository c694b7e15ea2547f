package samples_test

import (
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

func TestChanges(t *testing.T) {
	formattest.Run(t, map[string]formattest.Case{
		"JSON": {
			Document: `{"a":«1¦null»}`,
			Want:     "became-null $.a",
		},
		"each line is a sample": {
			Document: `{"a":1}` + "\n" + `{"a":«2¦null»}`,
			Want:     "became-null $.a",
		},
		"layout": {
			Document: `«{"a":1,"b":[true]}¦{ "b": [false], "a": 2 }»`,
		},
		"XML": {
			Document: `<?xml version="1.0"?><vm><id>1</id>«<size>2</size>¦»</vm>`,
			Want:     "field-removed $.vm.size",
		},
	})
}

func TestWhatIsRefused(t *testing.T) {
	formattest.Refused(t, map[string]string{
		`{"a":1}` + "\n" + `{"a":canary}`: "input:2",

		`{"a":"canary`: "cut short",

		"<?xml version=\"1.0\"?>\n<a></b>": "input:2",
	})
}
