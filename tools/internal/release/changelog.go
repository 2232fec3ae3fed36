package release

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const unreleased = "## Unreleased"

// cutChangelog moves the notes under "Unreleased" to a section for the version.
// If there are none, the commits' subjects stand in for them.
func cutChangelog(text, version string, day time.Time, commits []string) string {
	isSection := func(line string) bool { return strings.HasPrefix(line, "## ") }
	all := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
	// cut splits lines before their first section.
	cut := func(lines []string) (string, []string) {
		i := slices.IndexFunc(lines, isSection)
		if i < 0 {
			i = len(lines)
		}
		return strings.TrimSpace(strings.Join(lines[:i], "\n")), lines[i:]
	}

	title, sections := cut(all)
	var notes string
	if len(sections) > 0 && strings.EqualFold(strings.Trim(sections[0], "#[] \t"), "unreleased") {
		notes, sections = cut(sections[1:])
	}
	if notes == "" {
		notes = "- " + cmp.Or(strings.Join(commits, "\n- "), "No changes for users.")
	}
	heading := "## " + version + " - " + day.Format(time.DateOnly)
	parts := []string{title, unreleased, heading, notes, strings.Join(sections, "\n")}
	return strings.TrimSpace(strings.Join(parts, "\n\n")) + "\n"
}
