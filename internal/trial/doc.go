// Package trial finds out what an answer does to a provider, by replaying a recording to it with one thing changed.
//
// It takes a provider.Plugin and a recording.Recording, and finds the finding.Verdict of each change. It knows no
// engine, and has no way to the API.
//
// # One trial
//
//  1. The baseline (baseline.go) replays a call twice, unchanged. If the provider then succeeds, and asks
//     for nothing that was not recorded, the baseline is sound. Only a sound baseline gets trials.
//  2. The trial (replayer.go) replays the call once more, with some answers changed.
//  3. The verdict (verdict.go) compares the two outcomes: a panic, an error, another plan, other state, or no
//     difference. A trial that changes the state is followed by a plan.
//
// For example, a machine's read is answered with {"image": {"name": "debian"}} and succeeds. Answered with
// {"image": null}, it panics. The verdict is "panic", with the line from the provider's own stack.
//
// Replays run on a pool of providers (pool.go). A panic ends one, and another takes its place. An answer that a
// provider asks for only once, as in Configure, is tried on a new one.
//
// # Where the changes come from
//
//	Prove       every kind of mutation on every field, before anything has drifted; plan.go lists them,
//	            and schedule.go runs them
//	Check       the findings of a comparison, each by itself; isolate.go makes the answers, and each
//	            finding is given its verdict in place. evidence.go holds that against the live read
//	NameFields  a field left out, to find where a value that changes the live plan comes from (cause.go)
//	Rehearse    none: it sends stored resources through a new release's upgrade
//
// It assumes that a provider which is given the same state and the same answers does the same again. Where it does
// not, the baseline shows that, and the verdict is "unknown".
package trial
