package audit

import "bytes"

// Secret is text that must appear in no log and no response.
type Secret struct{ Name, Text string }

// Leaks returns a violation for each secret that text holds.
func Leaks(where string, text []byte, secrets []Secret) []Violation {
	var violations []Violation
	for _, secret := range secrets {
		if bytes.Contains(text, []byte(secret.Text)) {
			violations = append(violations, Violation{SecretLeaked, where, "it holds " + secret.Name})
		}
	}
	return violations
}
