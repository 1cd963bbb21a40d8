package forge

import (
	"encoding/json"

	"nightshift/tools/internal/command"
	"nightshift/tools/internal/github"
)

const rulesFile = "rules.json"

// KeepRules saves the rules for the rest of the Command, which reads them once.
func KeepRules(rules github.Rules) error {
	text, err := json.Marshal(rules)
	if err != nil || command.Dir() == "" {
		return err
	}
	return command.Write(rulesFile, string(text))
}

// KeptRules gives what KeepRules saved, or no rules.
func KeptRules() (rules github.Rules, err error) {
	if text := command.Read(rulesFile); text != "" {
		err = json.Unmarshal([]byte(text), &rules)
	}
	return rules, err
}
