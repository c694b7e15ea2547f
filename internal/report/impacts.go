package report

import "github.com/drift/drift/internal/finding"

// impactWords are all that reports and alerts say of one impact.
type impactWords struct {
	// engine is what a user's next command does, if the impact harms.
	engine action
	// proof says what a run showed. With attributes it is withAttributes, if that is set, which has a place for them.
	proof, withAttributes string
	// prediction explains a verdict that no run has proven, and that has no site. With a line that reads the value
	// it is withLine, which has a place for that.
	prediction, withLine string
	// one says what happens to a resource in a trial, and several what several trials do.
	one, several string
}

// action reads as "the next plan crashes on 2 acme_vm", or "a plan would drop 2 acme_vm from state".
type action struct {
	command  string
	does, do string
	// before and after go around the resources.
	before, after string
}

var wordsOf = map[finding.Impact]impactWords{
	finding.Panic: {
		engine: action{command: "plan", does: "crashes", do: "crash", before: "on "},
		proof:  "it panics",
		one:    "panics", several: "panic",
	},
	finding.Orphan: {
		engine: action{command: "apply", does: "orphans", do: "orphan"},
		proof:  "the object is created, and no state is kept for it",
		one:    "is orphaned", several: "orphan the object",
	},
	finding.Inconsistent: {
		engine: action{command: "apply", does: "fails", do: "fail", before: "on "},
		proof:  "the result is not what was planned", withAttributes: "the result has another %s than was planned",
		one: "gives an inconsistent result", several: "give an inconsistent result",
	},
	finding.Vanishes: {
		engine: action{command: "plan", does: "drops", do: "drop", after: " from state"},
		proof:  "it is dropped from state, so the next apply makes a second one",
		one:    "is dropped from state", several: "drop the resource",
	},
	finding.Hang: {
		engine: action{command: "plan", does: "hangs", do: "hang", before: "on "},
		proof:  "the call does not end",
		one:    "hangs", several: "hang",
	},
	finding.DecodeError: {
		engine: action{command: "plan", does: "fails", do: "fail", before: "on "},
		proof:  "the answer does not decode",
		one:    "fails to decode", several: "fail to decode",
	},
	finding.ReadError: {
		engine: action{command: "plan", does: "fails", do: "fail", before: "on "},
		proof:  "the provider answers with an error",
		one:    "fails", several: "fail",
	},
	finding.Replace: {
		engine: action{command: "plan", does: "replaces", do: "replace"},
		proof:  "it is destroyed and created again", withAttributes: "it is destroyed and created again, because of %s",
		one: "is replaced", several: "replace the resource",
	},
	finding.Diff: {
		engine: action{command: "plan", does: "updates", do: "update"},
		proof:  "it is updated in place", withAttributes: "the plan changes %s",
		one: "is updated", several: "update the resource",
	},
	finding.ZeroValue: {
		proof: "the call succeeds, but state may get another value", withAttributes: "state gets another %s",
		prediction: "zero-value: the code reads it without a panic, but state may get an empty or changed value",
		withLine:   "zero-value: the code reads it %s; it does not panic, but state may get an empty or changed value",
		one:        "gets other state", several: "change state",
	},
	finding.Unread: {
		proof:      "state stays the same",
		prediction: "unread: the code never uses it",
		one:        "keeps its state", several: "change nothing",
	},
	finding.Unknown: {
		prediction: "impact unknown, so it may crash: ",
		one:        "could not be judged", several: "could not be judged",
	},
}

// wordsFor returns the words for a verdict's impact, as the users of an engine and a language know them.
func wordsFor(v finding.Verdict, engine finding.Engine) impactWords {
	words := wordsOf[v.Impact]
	if v.Impact == finding.Panic && len(v.Sites) > 0 && v.Sites[0].Throws() {
		words.proof = "it throws"
		words.one = "throws"
		words.several = "throw"
	}
	for _, text := range []*string{&words.engine.command, &words.engine.after, &words.proof, &words.withAttributes} {
		*text = engine.Say(*text)
	}
	return words
}

// on puts the action's object after a form of its verb. resources may be empty.
func (a action) on(verb, resources string) string {
	if resources == "" {
		return verb
	}
	return verb + " " + a.before + resources + a.after
}
