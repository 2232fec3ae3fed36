package deque

import (
	"fmt"
	"slices"

	"example.com/weft.git/taskpool/internal/explore"
)

// race has the owner push (+), pop (-) and scrub (s), first alone and then while
// thieves make the given numbers of attempts. Every piece must come out whole,
// and once.
func race(alone, contested string, attempts ...int) explore.Scenario {
	return func() ([]func(), func() error) {
		var d Deque[int]
		var pushed, taken []Piece[int]
		owner := func(script string) {
			for _, op := range script {
				switch op {
				case '+':
					n := len(pushed)
					pushed = append(pushed, Piece[int]{&n, n, n + 1})
					d.Push(pushed[n])
				case '-':
					if p, ok := d.Pop(0); ok {
						taken = append(taken, p)
					}
				case 's':
					d.Scrub()
				}
			}
		}
		owner(alone)
		threads := []func(){func() { owner(contested) }}
		for _, n := range attempts {
			threads = append(threads, func() {
				for range n {
					if p, ticket, ok := d.Peek(); ok && d.Take(ticket) {
						taken = append(taken, p)
					}
				}
			})
		}
		return threads, func() error {
			for range pushed {
				owner("-")
			}
			slices.SortFunc(taken, func(a, b Piece[int]) int { return a.Lo - b.Lo })
			if !slices.Equal(pushed, taken) {
				return fmt.Errorf("pushed %v but took %v", pushed, taken)
			}
			return nil
		}
	}
}

var Scenarios = map[string]explore.Scenario{
	"the last piece":          race("+", "-", 1, 1),
	"two ends meet":           race("++", "--", 2),
	"two thieves":             race("++", "--", 1, 1),
	"a slot is reused":        race("++", "-+-+-", 2),
	"the first push":          race("", "++-", 2),
	"the ring grows":          race("++++++++", "+-", 2),
	"the ring wraps":          race("+-+-+-+-+-+-+-+", "++-", 2),
	"a thief outlives scrubs": race("+", "-s+-s+", 2),
}
