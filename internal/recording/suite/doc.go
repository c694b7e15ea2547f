// Package suite makes a recording of what a command has asked of a provider: a script of applies, or acceptance tests.
//
// It takes the relay's transcripts, and exchanges that are not tied to them: all that the proxy has seen, or the
// tests' own cassettes. It replays each test's calls in order to the provider's binary, which has no credentials and
// no way to the API. A call that then gives its recorded answer has the exchanges that it asked for, and is a sound
// baseline. Any other is counted, with the reason, and left out.
//
//	suite      the tests, and the steps in order
//	sessions   the settings that each is replayed with
//	log        the exchanges of a live run
//	cassettes  which cassette is which test's
//	reach      the proof that the binary's requests come to drift
//	amend      the settings that it may need for that, and that tests give in code
//	sort       one test's replay
//
// It assumes that the binary asks what the provider in the tests did, give or take ids, names and times.
package suite
