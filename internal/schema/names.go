package schema

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxNameLength = 100

var (
	email = regexp.MustCompile(`[^@\s]@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}`)
	// annotation matches what OData and its like append to a key.
	annotation = regexp.MustCompile(`(?i)@(?:odata|microsoft|redfish|message|search)\.`)
	hostname   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*\.[a-z0-9-]+\.(?:com|net|org|io|dev|cloud|local|internal|test)\.?$`)
	// region matches us-east-1, fr-par-2, eu-west-1a and europe-west4-b.
	region = regexp.MustCompile(`^(?:[a-z]{2}(?:-[a-z]{3,10}){1,2}-\d[a-z]?|[a-z]+-(?:north|south|east|west|central)[a-z]*\d{1,2}(?:-[a-z])?)$`)
	// capitalToken matches an access key's id, which has no word breaks.
	capitalToken = regexp.MustCompile(`[A-Z][A-Z0-9]{19}`)
	// standardNumber matches the long numbers that field names do carry.
	standardNumber = regexp.MustCompile(`(?i)(?:sha|rsa|aes|rfc|iso|ed|fips|ieee|x|p|secp|k8s|route|office|[hm])_?\d{3,5}`)
)

// IsData reports whether a key or URL segment is, by its spelling alone, an
// id, address or token rather than a name that an API's author chose.
func IsData(text string) bool {
	if len(text) > maxNameLength || isFormatted([]byte(text)) {
		return true
	}
	if strings.Contains(text, "@") && email.MatchString(text) && !annotation.MatchString(text) {
		return true
	}
	return looksRandom(text) || looksGenerated(text) || len(text) >= 20 && capitalToken.MatchString(text) || strings.Count(text, ".") > 1 && hostname.MatchString(text) || strings.Contains(text, "-") && region.MatchString(text)
}

// LooksLikeToken reports whether text is one long word that a machine made up.
func LooksLikeToken(text string) bool {
	const shortest = 20
	return len(text) >= shortest && !strings.ContainsAny(text, " :") && (looksRandom(text) || looksGenerated(text))
}

// isDataKey adds the keys that name a folder or a mount, quote a value, or repeat another key.
func isDataKey(key string) bool {
	// The managedFields of Kubernetes list every key of an object, a map's too, as f:KEY, k:… or v:….
	repeatsKey := len(key) > 2 && key[1] == ':' && strings.ContainsAny(key[:1], "fkvi")
	return repeatsKey || strings.HasSuffix(key, "/") || strings.Contains(key, `{"`) || IsData(key)
}

// looksRandom spots generated ids by their long numbers, or by how often
// letters, digits and cases alternate within one word.
func looksRandom(text string) bool {
	digitRun := 0
	longestRun := 0
	letterToDigit := 0
	caseFlips := 0
	capitals := 0
	word := 0
	for i := range len(text) {
		c := text[i]
		switch {
		case isDigit(c):
			digitRun++
			if digitRun == 1 && word > 0 {
				letterToDigit++
			}
			longestRun = max(longestRun, digitRun)
		case isLetter(c):
			digitRun = 0
			if c <= 'Z' && word > 0 && text[i-1] >= 'a' {
				caseFlips++
			}
			if c <= 'Z' {
				capitals++
			}
		default:
			digitRun = 0
			letterToDigit = 0
			caseFlips = 0
			capitals = 0
			word = 0
			continue
		}
		word++
		if letterToDigit >= 3 || word >= 20 && caseFlips >= 4 && capitals*5 >= word*2 {
			return true
		}
	}
	if longestRun < 4 {
		return false
	}
	withoutStandards := standardNumber.ReplaceAllString(text, "_")
	return longestRun > 5 || withoutStandards == text || looksRandom(withoutStandards)
}

// Words splits a snake_case, kebab-case or camelCase name into lower-case words.
func Words(name string) []string {
	var words []string
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			upper := 'A' <= part[i] && part[i] <= 'Z'
			if upper && (part[i-1] > 'Z' || i+2 < len(part) && part[i+1] > 'Z') {
				words = append(words, strings.ToLower(part[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(part[start:]))
	}
	return words
}

// Vocabulary is a set of lower-case words.
type Vocabulary map[string]bool

// NewVocabulary makes a vocabulary of the words in text.
func NewVocabulary(text string) Vocabulary {
	vocabulary := Vocabulary{}
	for _, word := range strings.Fields(text) {
		vocabulary[word] = true
	}
	return vocabulary
}

// Ends reports whether the last word of name is in the vocabulary.
func (v Vocabulary) Ends(name string) bool {
	words := Words(name)
	return len(words) > 0 && v[words[len(words)-1]]
}

// In reports whether any word of name is in the vocabulary.
func (v Vocabulary) In(name string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return v[word] })
}

var (
	freeTextWords = NewVocabulary(`name names title description desc comment comments message note notes summary
		label labels tag tags text body content reason error detail details version revision bio alias cursor etag`)
	identifierWords = NewVocabulary(`id ids uuid guid arn urn`)
	secretWords     = NewVocabulary(`secret secrets password passwords passwd pwd pass passphrase passcode token tokens
		credential credentials creds apikey key keys auth authorization cookie cookies session signature private pin otp salt`)
)

// IsFreeText reports whether the value at path is, by its key, text that
// people choose, so that any format it shows is chance.
func IsFreeText(path Path) bool { return freeTextWords.Ends(path.Key()) }

// IsIdentifier reports whether the value at path is, by its key, an id.
func IsIdentifier(path Path) bool { return identifierWords.Ends(path.Key()) }

// LooksSecret reports whether a key is named like one that holds a credential.
func LooksSecret(key string) bool {
	lower := strings.ToLower(key)
	return secretWords.In(key) || strings.Contains(lower, "secret") || strings.Contains(lower, "passw") || strings.Contains(lower, "token")
}

// NamesCredential is stricter than LooksSecret: the key names the credential
// itself, as client_token does and token_type does not.
func NamesCredential(key string) bool {
	words := Words(key)
	if last := len(words) - 1; last > 0 && words[last] == "id" && slices.Contains([]string{"key", "secret"}, words[last-1]) {
		return true
	}
	return credentialWords.Ends(key) && !slices.Contains(words, "next") && !slices.Contains(words, "public") && !strings.EqualFold(key, "key")
}

var credentialWords = NewVocabulary(`secret password passwd passphrase token credential credentials apikey key authorization cookie`)
