package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/traffic"
)

func exchange(url, body string) *traffic.Exchange {
	return &traffic.Exchange{Request: traffic.Request{Method: http.MethodGet, URL: url}, Status: 200, Body: []byte(body)}
}

func TestPlayer(t *testing.T) {
	list := exchange("/vms?a=1&b=2", "list")
	own := NewTape([]*traffic.Exchange{exchange("/job", "busy"), exchange("/job", "done"), list})
	shared := NewTape([]*traffic.Exchange{exchange("/job", "another's"), exchange("/login", "token")})
	volatile := map[Endpoint]bool{keyOf(list.Request).Endpoint: true}
	tests := map[string]struct {
		script      Script
		asked, want string
		volatile    int
	}{
		"polling":                  {Script{}, "/job /job /job", "busy done done", 0},
		"another call's exchange":  {Script{}, "/login", "token", 0},
		"a query in another order": {Script{}, "/vms?b=2&a=1", "list", 0},
		"a change":                 {Script{Changes: Changes{list: exchange("", "changed")}}, "/vms?a=1&b=2", "changed", 0},
		"other arguments":          {Script{}, "/vms?a=3", "-", 0},
		"other arguments, loosely": {Script{Match: Loosely}, "/vms?a=3", "list", 1},
		"a volatile endpoint":      {Script{Volatile: volatile}, "/vms?a=3 /job?a=3", "list -", 1},
		"another endpoint":         {Script{Match: Loosely}, "/disks", "-", 0},
	}
	for name, test := range tests {
		test.script.Own = own
		test.script.Shared = shared
		player := NewPlayer(test.script)
		var got []string
		for url := range strings.FieldsSeq(test.asked) {
			answer := cmp.Or(player.Answer(exchange(url, "").Request), exchange("", "-"))
			got = append(got, string(answer.Body))
		}
		log := player.Log()
		isAsLogged := log.Unmatched == slices.Contains(got, "-") && len(log.Volatile) == test.volatile
		if strings.Join(got, " ") != test.want || !isAsLogged {
			t.Errorf("%s: got %q and %+v, want %q", name, got, log, test.want)
		}
	}
}

func TestTransportSendsNothingOn(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the API was called") }))
	defer api.Close()
	recorded := exchange(api.URL+"/vms", "list")
	recorded.ResponseHeader = http.Header{"Etag": {"1"}, "X-Amz-Crc32": {"7"}}
	transport := &Transport{}
	transport.Play(NewPlayer(Script{Own: NewTape([]*traffic.Exchange{recorded})}))
	for method, want := range map[string]string{http.MethodGet: "200 map[Etag:[1]]", http.MethodDelete: "418 map[]"} {
		response, err := transport.RoundTrip(httptest.NewRequest(method, recorded.URL, nil))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if got := fmt.Sprint(response.StatusCode, response.Header); got != want {
			t.Errorf("%s: got %s, want %s", method, got, want)
		}
	}
}
