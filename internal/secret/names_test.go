package secret

import "testing"

func TestTheNamesOfSecrets(t *testing.T) {
	type verdict struct{ looksSecret, namesCredential bool }
	for key, want := range map[string]verdict{
		"client_token": {true, true}, "AWS_ACCESS_KEY_ID": {true, true}, "apiKey": {true, true},
		"token_type": {true, false}, "next_token": {true, false}, "public_key": {true, false}, "key": {true, false},
		"clientsecret": {true, false}, "passwords": {true, false}, "session": {true, false},
		"server_id": {}, "monkey": {}, "author": {},
	} {
		if got := (verdict{LooksSecret(key), NamesCredential(key)}); got != want {
			t.Errorf("%s: got %+v, want %+v", key, got, want)
		}
	}
}
