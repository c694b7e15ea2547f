package fault

import "testing"

func TestOfBody(t *testing.T) {
	for body, want := range map[string]Kind{
		`{"error": "it broke"}`: OnlyError,
		`{"success": false, "errors": [{"code": 7}], "result": null}`: OnlyError,
		`{"status": "error", "msg": "no"}`:                            OnlyError,
		`{"statusCode": 503, "requestId": "a"}`:                       OnlyError,
		`{"errcode": 40001, "errmsg": "no"}`:                          OnlyError,
		`{"data": {"vm": null}, "errors": [{"message": "no"}]}`:       OnlyError,
		`{"jsonrpc": "2.0", "id": 1, "error": {"code": -1}}`:          OnlyError,
		`{"message": "Too Many Requests"}`:                            Throttled,
		`<?xml version="1.0"?><Error><Code>SlowDown</Code></Error>`:   Throttled,
		`<?xml version="1.0"?><Vm><Error>disk</Error></Vm>`:           None,
		`{"errcode": 0, "errmsg": "ok"}`:                              None,
		`{"status": "ok", "message": "all is well", "error": null}`:   None,
		`{"id": 7, "status": "failed", "error": "disk full"}`:         None,
		`{"errors": ["zone b"], "result": [{"size": 1}]}`:             None,
		`{"error_rate": 0.5}`:                                         None,
		`[{"error": "a line of a log"}]`:                              None,
	} {
		if got := OfBody(answer(200, body)); got != want {
			t.Errorf("%s: got kind %d, want %d", body, got, want)
		}
	}
}

func TestOfDocument(t *testing.T) {
	for body, want := range map[string]Kind{
		`{"error": "it broke"}`: OnlyError,
		`{"data": {"__schema": {"types": [1]}}, "errors": [{"message": "no"}]}`: GraphQLErrors,
		`{"Error": {"type": "object"}}`:                                         None,
		"openapi: 3.0.0\ninfo: {description: rate limit exceeded}":              None,
	} {
		if got := OfDocument(answer(200, body)); got != want {
			t.Errorf("%s: got kind %d, want %d", body, got, want)
		}
	}
}
