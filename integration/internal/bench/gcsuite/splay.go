package gcsuite

import (
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/collectors"
)

const (
	splayNodes   = 8000
	payloadDepth = 5
	leafNumbers  = 10 // 64-bit integers in a payload leaf's array
	leafText     = 32 // bytes in a payload leaf's string
)

// A splay tree is filled, and then each step adds a node with a random key and
// removes its predecessor. The checksum reads every payload that remains.
var splayCase = bench.Case{
	Name:   "splay",
	Params: bench.Params{"nodes": splayNodes, "depth": payloadDepth, "steps": 100_000},
	Live: splayNodes * (collectors.Size(3, 8) + treeSize(payloadDepth)*collectors.Size(2, 0) +
		1<<payloadDepth*(collectors.Size(0, 8*leafNumbers)+collectors.Size(0, leafText))),
	Want: 25_619_186_880,
}

func goSplay(p bench.Params) bench.Workload {
	nodes, depth, steps := p.Get("nodes"), p.Get("depth"), p.Get("steps")
	return bench.Checked(func() int {
		var random collectors.Random
		root := &splayNode{payload: newPayload(depth, 0)}
		for i := 1; i < nodes+steps; i++ {
			// The step number makes the key unique.
			key := random.Below(1<<30)<<32 | i
			root = root.insert(key, newPayload(depth, i))
			if i >= nodes {
				root = root.removePredecessor()
			}
		}
		return root.sum()
	})
}

// A payload is a full tree of branches, whose leaves hold an array and a string.
type payload interface{ sum() int }

type branch struct{ left, right payload }

type leaf struct {
	numbers *[leafNumbers]int
	text    *[leafText]byte
}

func newPayload(depth, step int) payload {
	if depth > 0 {
		left, right := newPayload(depth-1, step), newPayload(depth-1, step)
		return &branch{left, right}
	}
	numbers, text := new([leafNumbers]int), new([leafText]byte)
	for i := range numbers {
		numbers[i] = step + i
	}
	text[leafText-1] = byte(step & 127)
	return &leaf{numbers, text}
}

func (b *branch) sum() int { return b.left.sum() + b.right.sum() }
func (l *leaf) sum() int   { return l.numbers[leafNumbers-1] + int(l.text[leafText-1]) }

type splayNode struct {
	left, right *splayNode
	payload     payload
	key         int
}

// insert returns the new node, which is the root.
func (t *splayNode) insert(key int, p payload) *splayNode {
	t = t.splay(key)
	n := &splayNode{key: key, payload: p}
	if key > t.key {
		n.left, n.right, t.right = t, t.right, nil
	} else {
		n.left, n.right, t.left = t.left, t, nil
	}
	return n
}

// removePredecessor removes the node before the root, or the root if it is first.
func (t *splayNode) removePredecessor() *splayNode {
	if t.left == nil {
		return t.right
	}
	t.left = t.left.splay(t.key).left
	return t
}

// splay rotates the node with the key, or a neighbour of it, to the root,
// working from the top down.
func (t *splayNode) splay(key int) *splayNode {
	var sides splayNode // its right is the tree of smaller keys, its left that of larger ones
	smaller, larger := &sides, &sides
	for key < t.key && t.left != nil || key > t.key && t.right != nil {
		if key < t.key {
			if child := t.left; key < child.key {
				t.left, child.right = child.right, t
				if t = child; t.left == nil {
					break
				}
			}
			larger.left, larger, t = t, t, t.left
		} else {
			if child := t.right; key > child.key {
				t.right, child.left = child.left, t
				if t = child; t.right == nil {
					break
				}
			}
			smaller.right, smaller, t = t, t, t.right
		}
	}
	smaller.right, larger.left = t.left, t.right
	t.left, t.right = sides.right, sides.left
	return t
}

func (t *splayNode) sum() int {
	if t == nil {
		return 0
	}
	return t.left.sum() + t.payload.sum() + t.right.sum()
}
