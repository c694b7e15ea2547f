// Package diff finds the differences between two sets of contracts, and says which of them are changes in the API.
//
// [Compare] takes an old set and a new one, and gives a [Difference] for each fact that differs and each rule that it
// falls under. [Group] then makes one finding of the differences that have one cause. Both sets must be finished
// (see schema/infer), and Compare changes them so that they read each place alike.
// The package does no I/O, and knows nothing of file formats or providers.
//
// # An example
//
// A snapshot says that $.image was always an object in GET /vms/{id} 200. In today's recording it is null once.
//
//  1. Pair. The two contracts are found to be the same call (package pairing).
//  2. Walk. The trees are walked side by side. At $.image, go-cmp reports that the [Fact] Types differs.
//  3. Match. The conditions of the rules on Types are tried, and became-null holds. That rule says what happened to
//     the value: the event finding.Null. From here on, trials and source analysis need only the event.
//  4. Classify. The null came in a test that got an object before, so the difference is a change. Had only a new test
//     shown it, it would be newly seen, and only info.
//  5. Group. The same null in GET /vms, at $.vms[*].image, is the same field of the same resource. Both become one
//     finding, with an id that is the same in every run.
//
// # Walking
//
// There are three walks, by the kinds of the two sets. Two states are walked as samples are.
//
// Samples against samples (responses.go, samples.go, statuses.go, variants.go). What a side did not show proves
// nothing, so the walk goes below a node only where both sides have evidence. An object that became null is thus one
// difference, and not one for each of its keys. Statuses are compared for each question by itself.
//
// Schema against schema (declared_*.go). A schema is complete, so whatever it lacks is gone. Each value is an input
// or an output, which break in opposite directions: see [Side]. Named types may be recursive and much used, so each
// pair of them is compared once, and its differences are then reported at the shortest path from each contract.
//
// Samples against a spec (conformance.go). What the spec promises is written out as if it were the old samples, and
// the first walk does the rest.
//
// Habits are walked apart from shapes (habits.go). A recording has behaviours, such as "this test wrote $.size and
// did not read it back". Each is held against what the old side knows of the same test at that path.
//
// # Matching
//
// Package rules says what each rule is. The tables in conditions_*.go say when it fires and how it is worded. One
// fact can fall under several rules: a string that is now a number or null is both type-changed and became-null. A
// harmless rule applies only if no other does, and a difference under no rule is dropped.
//
// # Classifying
//
// A test is one recorded run: a cassette, a probe, or the reads of one type. A question is what an answer was asked
// with: its test, its query keys and the last write before it. An observation counts the values of one shape in one
// context. An object's stage is how far through its life it is, such as "creating", and its variant is its kind.
//
// Only responses are classified (classify*.go), since only there can the two sides have asked different things. A
// change is a new answer to an old question. What lies inside a document, such as a JSON Schema, is data and never a
// change. Elsewhere each observation that shows the difference is given the reason why it may be no change: a new
// test, new query keys, a request that has changed, or a new stage or variant of the object. One observation without
// a reason makes the difference a change.
//
// A new test is the weakest reason. It is overruled if the difference shows in so many independent tests or objects
// that chance cannot explain it, or in all recordings since some day.
//
// Last, a breaking change is only a warning if its readers have met that shape before, in a read of the same resource
// (resources.go) or in a few answers, or if it may tell of the account and not of the API (classify_data.go).
//
// # Grouping
//
// Differences of one rule at one path form a group, one for each resource (group*.go). Groups are then folded into
// one another if they are the same field of the same resource or of sibling records, keys that changed together, or
// one change to a named type (fold*.go). A folded group keeps its own id, as a part of the finding.
//
// # Adding a rule
//
// Add its row to package rules, its condition to a table here, and a fixture to rules/testdata. If it is about a new
// field of schema.Facts or schema.Traits, also give that field a Fact in fact.go. The walks need no change.
package diff
