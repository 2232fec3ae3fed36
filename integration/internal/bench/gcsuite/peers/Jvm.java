import java.util.Arrays;
import java.util.concurrent.FutureTask;

/** The gc suite on the JVM. The Go files define the cases. */
final class Jvm {
    public static void main(String[] args) throws Exception {
        var bench = new Bench(args);
        bench.serve(switch (bench.caseName()) {
            case "binary-trees" -> Bench.checked(() -> Tree.binaryTrees(bench.param("depth")));
            case "two-mutators" -> Bench.checked(() -> Tree.twoMutators(bench.param("depth")));
            case "gcbench" -> Bench.checked(() -> PaddedTree.gcbench(bench.param("depth"), bench.param("array")));
            case "splay" -> Bench.checked(() -> Splay.run(bench.param("nodes"), bench.param("depth"), bench.param("steps")));
            case "lru" -> Bench.checked(() -> new Cache(bench.param("buckets"))
                    .run(bench.param("entries"), bench.param("keys"), bench.param("requests")));
            case "full-trace" -> new FullTrace(bench.param("objects"), bench.param("walk"));
            default -> throw new IllegalArgumentException("unknown case " + bench.caseName());
        });
    }
}

record Tree(Tree left, Tree right) {
    static Tree of(int depth) {
        if (depth == 0) return new Tree(null, null);
        Tree left = of(depth - 1), right = of(depth - 1);
        return new Tree(left, right);
    }

    int count() {
        return left == null ? 1 : 1 + left.count() + right.count();
    }

    static long binaryTrees(int stretch) {
        long sum = of(stretch).count();
        Tree longLived = of(stretch - 1);
        for (int depth = 4; depth < stretch; depth += 4) {
            for (int i = 0; i < 1 << (stretch + 3 - depth); i++) sum += of(depth).count();
        }
        return sum + longLived.count();
    }

    static long twoMutators(int stretch) throws Exception {
        var other = new FutureTask<>(() -> binaryTrees(stretch));
        new Thread(other).start();
        return binaryTrees(stretch) + other.get();
    }
}

final class PaddedTree {
    PaddedTree left, right;
    long unused;

    static PaddedTree topDown(int depth) {
        var t = new PaddedTree();
        t.populate(depth);
        return t;
    }

    void populate(int depth) {
        if (depth > 0) {
            left = new PaddedTree();
            right = new PaddedTree();
            left.populate(depth - 1);
            right.populate(depth - 1);
        }
    }

    static PaddedTree bottomUp(int depth) {
        if (depth == 0) return new PaddedTree();
        PaddedTree left = bottomUp(depth - 1), right = bottomUp(depth - 1), t = new PaddedTree();
        t.left = left;
        t.right = right;
        return t;
    }

    int count() {
        return left == null ? 1 : 1 + left.count() + right.count();
    }

    static int size(int depth) {
        return (2 << depth) - 1;
    }

    static long gcbench(int stretch, int length) {
        long sum = bottomUp(stretch).count();
        PaddedTree longLived = topDown(stretch - 2);
        var array = new double[length];
        for (int i = 0; i < length / 2; i++) array[i] = i;
        for (int depth = 4; depth <= stretch - 2; depth += 2) {
            int trees = 2 * size(stretch) / size(depth);
            for (int i = 1; i < trees; i++) topDown(depth);
            sum += topDown(depth).count();
            for (int i = 1; i < trees; i++) bottomUp(depth);
            sum += bottomUp(depth).count();
        }
        return sum + longLived.count() + (long) array[1000];
    }
}

interface Payload {
    int LEAF_NUMBERS = 10, LEAF_TEXT = 32;

    long sum();

    record Branch(Payload left, Payload right) implements Payload {
        public long sum() {
            return left.sum() + right.sum();
        }
    }

    record Leaf(long[] numbers, byte[] text) implements Payload {
        public long sum() {
            return numbers[LEAF_NUMBERS - 1] + text[LEAF_TEXT - 1];
        }
    }

    static Payload of(int depth, int step) {
        if (depth > 0) {
            Payload left = of(depth - 1, step), right = of(depth - 1, step);
            return new Branch(left, right);
        }
        var numbers = new long[LEAF_NUMBERS];
        for (int i = 0; i < LEAF_NUMBERS; i++) numbers[i] = step + i;
        var text = new byte[LEAF_TEXT];
        text[LEAF_TEXT - 1] = (byte) (step & 127);
        return new Leaf(numbers, text);
    }
}

final class Splay {
    Splay left, right;
    final Payload payload;
    final long key;

    Splay(long key, Payload payload) {
        this.key = key;
        this.payload = payload;
    }

    static long run(int nodes, int depth, int steps) {
        var random = new Random();
        var root = new Splay(0, Payload.of(depth, 0));
        for (int i = 1; i < nodes + steps; i++) {
            root = insert(root, (long) random.below(1 << 30) << 32 | i, Payload.of(depth, i));
            if (i >= nodes) root = removePredecessor(root);
        }
        return sum(root);
    }

    static Splay insert(Splay t, long key, Payload payload) {
        t = splay(t, key);
        var n = new Splay(key, payload);
        if (key > t.key) {
            n.left = t;
            n.right = t.right;
            t.right = null;
        } else {
            n.left = t.left;
            n.right = t;
            t.left = null;
        }
        return n;
    }

    static Splay removePredecessor(Splay t) {
        if (t.left == null) return t.right;
        t.left = splay(t.left, t.key).left;
        return t;
    }

    static Splay splay(Splay t, long key) {
        Splay sides = new Splay(0, null), smaller = sides, larger = sides;
        while (true) {
            if (key < t.key && t.left != null) {
                Splay child = t.left;
                if (key < child.key) {
                    t.left = child.right;
                    child.right = t;
                    t = child;
                    if (t.left == null) break;
                }
                larger.left = t;
                larger = t;
                t = t.left;
            } else if (key > t.key && t.right != null) {
                Splay child = t.right;
                if (key > child.key) {
                    t.right = child.left;
                    child.left = t;
                    t = child;
                    if (t.right == null) break;
                }
                smaller.right = t;
                smaller = t;
                t = t.right;
            } else {
                break;
            }
        }
        smaller.right = t.left;
        larger.left = t.right;
        t.left = sides.right;
        t.right = sides.left;
        return t;
    }

    static long sum(Splay t) {
        return t == null ? 0 : sum(t.left) + t.payload.sum() + sum(t.right);
    }
}

final class Cache {
    static final int MAX_TEXT = 4096;

    static final class Entry {
        Entry chain, older, newer;
        byte[] text;
        long key;

        void unlink() {
            older.newer = newer;
            newer.older = older;
        }
    }

    final Entry[] buckets;
    final Entry ring = new Entry();

    Cache(int size) {
        buckets = new Entry[size];
        ring.older = ring.newer = ring;
    }

    long run(int entries, int keys, int requests) {
        var source = new byte[MAX_TEXT];
        for (int i = 0; i < MAX_TEXT; i++) source[i] = (byte) (i & 127);
        var random = new Random();
        long sum = 0;
        for (int i = 0, size = 0; i < requests; i++) {
            int key = random.below(keys);
            Entry e = find(key);
            if (e != null) {
                e.unlink();
                pushNewest(e);
                sum += e.text.length + e.text[e.text.length - 1];
                continue;
            }
            if (size == entries) evict();
            else size++;
            int least = 16 << Math.min(random.below(8), random.below(8));
            add(key, Arrays.copyOf(source, least + random.below(least)));
        }
        return sum;
    }

    int bucket(long key) {
        return (int) key & (buckets.length - 1);
    }

    Entry find(int key) {
        Entry e = buckets[bucket(key)];
        while (e != null && e.key != key) e = e.chain;
        return e;
    }

    void add(int key, byte[] text) {
        var e = new Entry();
        e.chain = buckets[bucket(key)];
        e.text = text;
        e.key = key;
        pushNewest(buckets[bucket(key)] = e);
    }

    void evict() {
        Entry oldest = ring.newer, e = buckets[bucket(oldest.key)];
        oldest.unlink();
        if (e == oldest) {
            buckets[bucket(oldest.key)] = oldest.chain;
        } else {
            while (e.chain != oldest) e = e.chain;
            e.chain = oldest.chain;
        }
        oldest.chain = oldest.older = oldest.newer = null;
    }

    void pushNewest(Entry e) {
        e.older = ring.older;
        e.newer = ring;
        e.older.newer = e;
        ring.older = e;
    }
}

final class FullTrace implements Bench.Workload {
    static final class Vertex {
        Vertex left, right;
        long id;
    }

    final Vertex root;
    final int walk;

    FullTrace(int n, int walk) {
        var random = new Random();
        var all = new Vertex[n];
        for (int i = 0; i < n; i++) {
            all[i] = new Vertex();
            all[i].id = i;
        }
        for (int i = 0; i < n; i++) {
            int j = random.below(i + 1);
            Vertex v = all[i];
            all[i] = all[j];
            all[j] = v;
        }
        for (int i = 0; i < n; i++) {
            all[i].left = all[2 * i + 1 < n ? 2 * i + 1 : random.below(n)];
            all[i].right = all[2 * i + 2 < n ? 2 * i + 2 : random.below(n)];
        }
        this.root = all[0];
        this.walk = walk;
    }

    public void run() {
        System.gc();
    }

    public long check() {
        var random = new Random();
        long sum = 0;
        Vertex v = root;
        for (int i = 0; i < walk; i++) {
            v = random.below(2) == 0 ? v.left : v.right;
            sum += v.id;
        }
        return sum;
    }
}
