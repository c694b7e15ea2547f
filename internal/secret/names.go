package secret

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema/naming"
)

// There are two tests of a name, for two kinds of mistake. LooksSecret decides what not to keep or pass on, where a
// false alarm costs little. NamesCredential decides whose value to hunt for and replace everywhere, where a false
// alarm would blank out an ordinary word.
var (
	// credentialWords end the name of a credential itself.
	credentialWords = naming.NewWordList(`secret password passwd passphrase token credential credentials apikey key
		authorization cookie`)
	// nearCredentialWords are often, but not always, part of the name of something secret.
	nearCredentialWords = naming.NewWordList(`pwd pass passcode creds keys auth cookies session signature private
		pin otp salt`)
	// credentialStems also count inside a word, as in "clientsecret" or "tokens".
	credentialStems = []string{"secret", "passw", "token"}
	// storeWords are those by which a route says that it serves stored secrets.
	storeWords = naming.NewWordList(`secret secrets kv`)
)

// LooksSecret reports whether a key is named like one that holds a credential, or has one below it.
func LooksSecret(key string) bool {
	lower := strings.ToLower(key)
	hasStem := slices.ContainsFunc(credentialStems, func(stem string) bool { return strings.Contains(lower, stem) })
	return hasStem || slices.ContainsFunc(naming.Words(key), func(word string) bool {
		return credentialWords[word] || nearCredentialWords[word]
	})
}

// NamesCredential is stricter than LooksSecret: the key names the credential itself, as client_token and
// access_key_id do. token_type, next_token, public_key and a bare "key" do not.
func NamesCredential(key string) bool {
	words := naming.Words(key)
	if last := len(words) - 1; last > 0 && words[last] == "id" {
		return words[last-1] == "key" || words[last-1] == "secret"
	}
	isHarmless := slices.Contains(words, "next") || slices.Contains(words, "public") || strings.EqualFold(key, "key")
	return credentialWords.Ends(key) && !isHarmless
}

// LooksLikeToken reports whether text is one long word that a machine made up.
func LooksLikeToken(text string) bool {
	const shortest = 20 // the length of an AWS access key id; shorter random words are mostly ids
	isOneLongWord := len(text) >= shortest && !strings.ContainsAny(text, " :")
	return isOneLongWord && (naming.LooksRandom(text) || naming.LooksGenerated(text))
}

// IsStoreRoute reports whether a route says that it serves stored secrets, as /v1/kv/data/app does.
func IsStoreRoute(route string) bool { return storeWords.In(route) }
