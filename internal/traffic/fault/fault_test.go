package fault

import (
	"net/http"
	"testing"

	"github.com/drift/drift/internal/traffic"
)

func answer(status int, body string, header ...string) traffic.Exchange {
	e := traffic.Exchange{Status: status, Body: []byte(body), ResponseHeader: http.Header{}}
	e.Method = http.MethodGet
	e.URL = "https://api.example.test/vms/1"
	for i := 0; i < len(header); i += 2 {
		e.ResponseHeader.Set(header[i], header[i+1])
	}
	return e
}

func graphQL(body string) traffic.Exchange {
	e := answer(200, body)
	e.Method = http.MethodPost
	e.RequestBody = `{"query": "query Machine { vm { id } }"}`
	return e
}

func TestOf(t *testing.T) {
	cut := answer(200, `{"id": 1, "na`)
	cut.Cut = true
	tests := map[string]struct {
		exchange traffic.Exchange
		want     Kind
	}{
		"a sound answer":         {answer(200, `{"id": 1}`), None},
		"a 429":                  {answer(429, ``), Throttled},
		"a 503":                  {answer(503, `{}`), Unavailable},
		"a 408":                  {answer(408, `{}`), Timeout},
		"a 401":                  {answer(401, `{}`), Refused},
		"a 403 with no rate":     {answer(403, `{}`, "X-RateLimit-Remaining", "0"), Throttled},
		"a cut body":             {cut, Cut},
		"not found":              {answer(404, `{"error": "invalid token"}`), None},
		"gone, as a page":        {answer(410, `<html><body>Gone</body></html>`), None},
		"a code in camel case":   {answer(400, `{"__type": "ExpiredTokenException"}`), Refused},
		"a code in XML":          {answer(400, `<Error><Code>RequestLimitExceeded</Code></Error>`), Throttled},
		"a code in a header":     {answer(400, `{}`, "X-Amzn-ErrorType", "ThrottlingException"), Throttled},
		"a sentence":             {answer(400, `{"message": "The security token included in the request is expired"}`), Refused},
		"a grant":                {answer(400, `{"error": "invalid_grant"}`), Refused},
		"a parameter now wrong":  {answer(400, `{"error": "unknown parameter expand"}`), None},
		"an invalid field":       {answer(422, `{"errors": [{"field": "maintenance_window", "code": "invalid"}]}`), None},
		"a page":                 {answer(200, `<!DOCTYPE html><html><body>Back soon</body></html>`), Page},
		"a notice in text":       {answer(200, `We are down for maintenance.`), Page},
		"other text":             {answer(200, `ok`), None},
		"a redirect to a login":  {answer(302, ``, "Location", "https://example.test/login?next=/vms"), Page},
		"another redirect":       {answer(301, ``, "Location", "/v2/vms/1?from=login"), None},
		"an envelope":            {answer(200, `{"ok": false, "error": "ratelimited"}`), Throttled},
		"an empty envelope":      {answer(200, `{"errors": [], "result": {}}`), None},
		"a job that has failed":  {answer(200, `{"id": 7, "error": "permission denied"}`), None},
		"GraphQL without data":   {graphQL(`{"errors": [{"message": "Something went wrong"}]}`), GraphQLErrors},
		"GraphQL, signed out":    {graphQL(`{"data": {"vm": null}, "errors": [{"extensions": {"code": "UNAUTHENTICATED"}}]}`), Refused},
		"GraphQL finds no thing": {graphQL(`{"data": {"vm": null}, "errors": [{"type": "NOT_FOUND"}]}`), None},
	}
	for name, test := range tests {
		if got := Of(test.exchange); got != test.want {
			t.Errorf("%s: got kind %d, want %d", name, got, test.want)
		}
	}
}
