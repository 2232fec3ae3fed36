package gccore

import (
	"fmt"
	"strconv"
	"strings"
)

// Debug turns a runtime's mistakes into failures at the point where they are
// made. It is slow.
//
// The environment variable WEFT_GCDEBUG adds to every new heap's settings. It
// holds a comma-separated list of every=N, move, poison and verify. The word
// stress stands for every=1,move,poison,verify, and later words override it.
type Debug struct {
	// Every collects before each Nth allocation or charge of a mutator.
	Every int
	// Move moves all that can move, in every collection.
	Move bool
	// Poison overwrites freed memory and reuses it late, so that using a stale
	// Ref panics.
	Poison bool
	// Verify checks every root, every object and the remembered set around each
	// collection. It panics with [ErrCorrupt], naming the layout and slot.
	Verify bool
}

const debugVariable = "WEFT_GCDEBUG"

func (d *Debug) parse(list string) error {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r <= ' ' }) {
		switch word {
		case "stress":
			*d = Debug{Every: 1, Move: true, Poison: true, Verify: true}
		case "move":
			d.Move = true
		case "poison":
			d.Poison = true
		case "verify":
			d.Verify = true
		default:
			count, ok := strings.CutPrefix(word, "every=")
			n, err := strconv.Atoi(count)
			if !ok || err != nil || n < 0 {
				return fmt.Errorf("gccore: %s has %q: use stress, every=N, move, poison or verify", debugVariable, word)
			}
			d.Every = n
		}
	}
	return nil
}

// watchesAllocation reports whether every allocation must take the slow path.
func (d Debug) watchesAllocation() bool { return d.Every > 0 || d.Verify }
