package infer_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/formattest"
)

// change is two sets of samples, and the harmful findings between them as formattest.Harmful spells them.
type change struct{ old, new, want string }

func harmful(before, after *schema.Set) string {
	findings := diff.Group(formattest.Probe, diff.Compare(before, after).Differences)
	finding.Sort(findings)
	return formattest.Harmful(findings)
}

func reloaded(t *testing.T, set *schema.Set) *schema.Set {
	t.Helper()
	stored, err := snapshot.Decode(snapshot.Encode(set))
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// accepted returns the snapshot that results from accepting a document over known.
func accepted(t *testing.T, known *schema.Set, document string) *schema.Set {
	t.Helper()
	observed := formattest.Read(t, document)
	for id, contract := range observed.Contracts {
		infer.Accept(known.Contracts[id], contract)
	}
	return reloaded(t, observed)
}

func TestWhatCountsAsAChange(t *testing.T) {
	for name, tc := range map[string]change{
		"values and key order":            {`{"a":1,"b":"x"}`, `{"b":"y","a":2}`, ""},
		"a list that was already empty":   {`{"l":[{"a":1}]} {"l":[]}`, `{"l":[]}`, ""},
		"a parent that was already null":  {`{"o":{"a":1}} {"o":null}`, `{"o":null}`, ""},
		"a type for a field always null":  {`{"a":null}`, `{"a":{"b":1}}`, ""},
		"an optional key not seen":        {`{"a":1,"b":1} {"a":1}`, `{"a":1}`, ""},
		"an integer for a fraction":       {`{"a":1.5}`, `{"a":2}`, ""},
		"spellings of RFC 3339":           {`{"t":"2026-01-01T00:00:00Z"}`, `{"t":"2026-01-01T00:00:00.5\u002B01:00"}`, ""},
		"IPv6 for IPv4":                   {`{"ip":"10.0.0.1"}`, `{"ip":"fe80::1"}`, ""},
		"a name that was a number":        {`{"name":"2024"}`, `{"name":"web"}`, ""},
		"an emptied description":          {`{"description":"x"}`, `{"description":""}`, ""},
		"other labels":                    {`{"labels":{"env":"a"}}`, `{"labels":{"team":"b"}}`, ""},
		"other ids as keys":               {`{"m":{"i-0abc1234":{"a":1}}}`, `{"m":{"i-0def5678":{"a":1}}}`, ""},
		"other regions as keys":           {`{"us-east-1":1,"eu-west-2":1}`, `{"ap-south-1":1}`, ""},
		"other names as keys":             {`{"ann":{"a":1,"b":1},"bo":{"a":1,"b":1}}`, `{"cy":{"a":1,"b":1},"di":{"a":1,"b":1}}`, ""},
		"other users as keys":             {`{"users":{"ann":{"a":1},"bo":{"a":1}}}`, `{"users":{"cy":{"a":1}}}`, ""},
		"other named places as keys":      {`{"regions":{"eastus":1,"uksouth":2}}`, `{"regions":{"eastus":1}}`, ""},
		"other hosts as keys":             {`{"certs":{"a.example.com":1}}`, `{"certs":{"b.example.com":1}}`, ""},
		"other tokens as keys":            {`{"m":{"qZxKpLwTfRbNvYcHdJsMgA":1}}`, `{"m":{}}`, ""},
		"a choppy name is no token":       {`{"isDnsForIpV6OnByDefault":1,"a":1}`, `{"a":1}`, "field-removed $.isDnsForIpV6OnByDefault"},
		"a map on one side only":          {`{"m":{"a.x":1,"b.x":1,"c.x":1}}`, `{"m":{"d":1}}`, ""},
		"a change inside a map":           {`{"m":{"1":{"a":1}}}`, `{"m":{"2":{"a":1},"3":{"a":null}}}`, "became-null $.m.*.a"},
		"a record beside an id key":       {`{"ok":true,"n":1,"123":{"a":1}}`, `{"n":1,"456":{"a":1}}`, "field-removed $.ok"},
		"two like records are no map":     {`{"from":{"a":1,"b":1},"to":{"a":1,"b":1}}`, `{"from":{"a":1,"b":1}}`, "field-removed $.to"},
		"numbered fields are no map":      {`{"ipv4":1,"sha256":1,"x509":1}`, `{"ipv4":1,"x509":1}`, "field-removed $.sha256"},
		"a vanished object is one":        {`{"k":1,"o":{"a":1,"b":{"c":1}}}`, `{"k":1}`, "field-removed $.o"},
		"a retyped object is one":         {`{"o":{"a":1,"b":1}}`, `{"o":[{"a":1}]}`, "type-changed $.o"},
		"a sometimes empty object is one": {`{"o":{"a":1,"b":1}}`, `{"o":{"a":1,"b":1}} {"o":{}}`, "object-emptied $.o"},
		"one odd element":                 {`[{"ip":"a"}]`, `[{"ip":"a"},{"ip":null},{"ip":"a"}]`, "became-null $[*].ip"},
		"a duplicate hides no absence":    {`{"a":1,"b":1}`, `{"a":1,"a":1,"b":1} {"b":1}`, "became-optional $.a"},
		"an escaped key is the same key":  {`{"é":1}`, `{"\u00e9":1} {"é":1}`, ""},
		"an odd key":                      {`{"a.b":1,"it's":1,"c":1}`, `{"a.b":null,"it's":null,"c":1}`, `became-null $['a.b']; became-null $['it\'s']`},
		"a null body":                     {`{"a":1}`, `null`, "became-null $"},
	} {
		if got := harmful(formattest.Read(t, tc.old), formattest.Read(t, tc.new)); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestXMLBodies(t *testing.T) {
	for name, tc := range map[string]change{
		"values and namespaces": {`<vm xmlns="a"><ip>a</ip></vm>`, `<n:vm xmlns:n="b"><n:ip>b</n:ip></n:vm>`, ""},
		"a lost element":        {`<vm><ip>a</ip><os>a</os></vm>`, `<vm><os>a</os></vm>`, "field-removed $.vm.ip"},
		"a lost attribute":      {`<vm id="a"><os>a</os></vm>`, `<vm><os>a</os></vm>`, "field-removed $.vm['@id']"},
		"text that gains one":   {`<vm><gb>1</gb></vm>`, `<vm><gb unit="a">1</gb></vm>`, ""},
		"text that loses one":   {`<vm><gb unit="a">1</gb></vm>`, `<vm><gb>1</gb></vm>`, "field-removed $.vm.gb['@unit']"},
		"one for many":          {`<vm><disk><gb>1</gb></disk><disk><gb>1</gb></disk></vm>`, `<vm><disk><gb>1</gb></disk></vm>`, ""},
		"many for one":          {`<vm><disk><gb>1</gb><os>a</os></disk></vm>`, `<vm><disk><gb>1</gb><os>a</os></disk><disk><os>a</os></disk></vm>`, "became-optional $.vm.disk[*].gb"},
		"none for one":          {`<vm><set><item>a</item></set></vm>`, `<vm><set/></vm>`, "array-emptied $.vm.set.item"},
		"one for none":          {`<vm><set/></vm>`, `<vm><set><item><a>a</a></item></set></vm>`, ""},
		"text for children":     {`<vm><os><a>a</a></os></vm>`, `<vm><os>a</os></vm>`, "type-changed $.vm.os"},
		"nil":                   {`<vm><ip>a</ip></vm>`, `<vm xmlns:xsi="x"><ip xsi:nil="true"/></vm>`, "became-null $.vm.ip"},
		"a fraction":            {`<vm><gb>1</gb><gb>2</gb></vm>`, `<vm><gb>1.5</gb></vm>`, "format-changed $.vm.gb[*]"},
		"an integer for one":    {`<vm><gb>1.5</gb><gb>2.5</gb></vm>`, `<vm><gb>1</gb></vm>`, ""},
		"a time":                {`<vm><born>2026-01-05T10:00:00Z</born></vm>`, `<vm><born> 2026-01-05 10:00:00 </born></vm>`, "format-changed $.vm.born"},
		"JSON in an element":    {`<vm><doc>{"a":1}</doc></vm>`, `<vm><doc><![CDATA[{"a":null}]]></doc></vm>`, "became-null $.vm.doc"},
		"a declared encoding":   {`<vm><os>é</os></vm>`, `<?xml version="1.0" encoding="ISO-8859-1"?><vm><os>` + "\xe9" + `</os></vm>`, ""},
		"cut short":             {`<vm><os>a</os></vm>`, `<vm><os>a`, "body-truncated $"},
		"JSON in place of XML":  {`<vm><os>a</os></vm>`, `{"os":"a"}`, "body-not-json $"},
		"XML in place of JSON":  {`{"os":"a"}`, `<vm><os>a</os></vm>`, "body-not-json $"},
	} {
		t.Run(name, func(t *testing.T) {
			before := formattest.HAR(formattest.Get{Path: "/vms/1", Body: tc.old})
			after := formattest.HAR(formattest.Get{Path: "/vms/1", Body: tc.new})
			if got := harmful(formattest.Read(t, before), formattest.Read(t, after)); got != tc.want {
				t.Errorf("against samples: got %q, want %q", got, tc.want)
			}
			if got := formattest.Harmful(formattest.Findings(t, before, after)); got != tc.want {
				t.Errorf("against a snapshot: got %q, want %q", got, tc.want)
			}
			if name != "cut short" {
				checkAccepting(t, before, after)
			}
		})
	}
}

// checkAccepting expects that an accepted change raises nothing more, and that accepting it again changes nothing.
func checkAccepting(t *testing.T, before, after string) {
	t.Helper()
	once := accepted(t, reloaded(t, formattest.Read(t, before)), after)
	if got := harmful(reloaded(t, once), formattest.Read(t, after)); got != "" {
		t.Errorf("once accepted, it still raises %q", got)
	}
	twice := accepted(t, reloaded(t, once), after)
	if difference := cmp.Diff(string(snapshot.Encode(once)), string(snapshot.Encode(twice))); difference != "" {
		t.Errorf("accepting it again changes the snapshot:\n%s", difference)
	}
}

func TestAcceptKeepsWhatWasNotContradicted(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{`{"a":1}`, `{"a":null}`, `"$.a": {"type": "integer|null"}`},
		{`{"a":1}`, `{"a":true}`, `"$.a": {"type": "boolean"}`},
		{`{"a":[1]}`, `{"a":[]}`, `"$.a[*]": {"type": "integer"}`},
		{`{"a":1,"b":1} {"a":1}`, `{"a":1}`, `"$.b": {"type": "integer", "optional": true}`},
		{`{"a":1,"b":1}`, `{"a":1}`, `"gone": ["b"]`},
		{`{"status":"up"}`, `{"status":"down"}`, `"enum": ["down", "up"]`},
	} {
		got := string(snapshot.Encode(accepted(t, reloaded(t, formattest.Read(t, tc.old)), tc.new)))
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s over %s lacks %s:\n%s", tc.new, tc.old, tc.want, got)
		}
		checkAccepting(t, tc.old, tc.new)
	}
}

func TestGeneratedKeysAndSegmentsAreNotStored(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	generate := func(prefix, alphabet string, length int) string {
		for range length {
			prefix += string(alphabet[random.IntN(len(alphabet))])
		}
		return prefix
	}
	secrets := []string{"user:ada@example.test/admin"}
	for range 20 {
		secrets = append(secrets,
			generate("AKIA", capitals, 16), generate("glpat-", letters, 20), generate("cus_", letters, 18))
	}
	for _, secret := range secrets {
		inPath := formattest.HAR(formattest.Get{Path: "/v1/invite/" + url.PathEscape(secret) + "/accept", Body: `{"a":1}`})
		inKey := fmt.Sprintf(`{"usage":{%q:{"calls":1}}}`, secret)
		for _, document := range []string{inPath, inKey} {
			stored := string(formattest.Snapshot(t, document))
			if strings.Contains(stored, secret) || strings.Contains(stored, "ada") {
				t.Errorf("%s is stored:\n%s", secret, stored)
			}
		}
	}
}

func TestGrowingPastTheSizeLimit(t *testing.T) {
	large := fmt.Sprintf(`{"text":%q}`, strings.Repeat("x", schema.MessageLimit))
	findings := formattest.Findings(t, `{"text":"x"}`, large)
	saysSo := func(f *finding.Finding) bool {
		return f.Severity > finding.Info && strings.Contains(f.Message, "grew past 4 MiB")
	}
	if !slices.ContainsFunc(findings, saysSo) {
		t.Errorf("got %q", formattest.Harmful(findings))
	}
}
