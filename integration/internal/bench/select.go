package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Selection narrows suites by name. An empty list selects everything.
type Selection struct {
	Suites, Cases, Peers []string
}

// Apply returns what is selected of the suites. It is an error to name
// something that is not there.
func (sel Selection) Apply(suites []Suite) ([]Suite, error) {
	suiteNames, caseNames, peerNames := filter{want: sel.Suites}, filter{want: sel.Cases}, filter{want: sel.Peers}
	var selected []Suite
	for _, s := range suites {
		if suiteNames.drops(s.Name) {
			continue
		}
		var cases []Case
		for _, c := range s.Cases {
			if caseNames.drops(c.Name) {
				continue
			}
			c.Peers = slices.DeleteFunc(slices.Clone(c.Peers), func(p Peer) bool { return peerNames.drops(p.Name) })
			if len(c.Peers) > 0 {
				cases = append(cases, c)
			}
		}
		if s.Cases = cases; cases != nil {
			selected = append(selected, s)
		}
	}
	return selected, cmp.Or(suiteNames.check("suite"), caseNames.check("case"), peerNames.check("peer"))
}

// A filter remembers the names that it was asked about.
type filter struct{ want, seen []string }

func (f *filter) drops(name string) bool {
	if !slices.Contains(f.seen, name) {
		f.seen = append(f.seen, name)
	}
	return len(f.want) > 0 && !slices.Contains(f.want, name)
}

func (f *filter) check(kind string) error {
	for _, name := range f.want {
		if !slices.Contains(f.seen, name) {
			return fmt.Errorf("no %s %q: choose from %s", kind, name, strings.Join(f.seen, ", "))
		}
	}
	return nil
}
