import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;

/** The refs suite on the JVM. The Go files define the cases. */
final class Jvm {
    static final class Item {
        final long id;
        long unused;

        Item(long id) {
            this.id = id;
        }
    }

    static final Cleaner CLEANER = Cleaner.create();

    public static void main(String[] args) throws Exception {
        var bench = new Bench(args);
        int n = bench.param("objects");
        Callable<Long> operation = switch (bench.caseName()) {
            case "weak" -> () -> weak(n);
            case "finalize" -> () -> finalizeAll(n);
            case "weak-table" -> () -> weakTable(n);
            default -> throw new IllegalArgumentException("unknown case " + bench.caseName());
        };
        bench.serve(new Bench.Workload() {
            long sum;

            public void before() {
                System.gc();
            }

            public void run() throws Exception {
                sum = operation.call();
            }

            public long check() {
                return sum;
            }
        });
    }

    static long weak(int n) {
        var items = new Item[n];
        var refs = new ArrayList<WeakReference<Item>>(n);
        for (int i = 0; i < n; i++) refs.add(new WeakReference<>(items[i] = new Item(i)));
        for (int i = 1; i < n; i += 2) items[i] = null;
        System.gc();
        long sum = 0;
        for (var ref : refs) {
            Item item = ref.get();
            sum += item != null ? item.id : 1;
        }
        Reference.reachabilityFence(items);
        return sum;
    }

    static long finalizeAll(int n) throws InterruptedException {
        var sum = new long[1]; // only the cleaner's thread writes it
        var pending = new CountDownLatch(n);
        var items = new Item[n];
        for (int i = 0; i < n; i++) {
            int id = i;
            CLEANER.register(items[i] = new Item(i), () -> {
                sum[0] += id;
                pending.countDown();
            });
        }
        Arrays.fill(items, null);
        System.gc();
        pending.await();
        return sum[0];
    }

    static long weakTable(int n) {
        var random = new Random();
        var table = new WeakHashMap<Item, Item>();
        var kept = new Item[n / 2];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            var key = new Item(i);
            table.put(key, new Item(i));
            if (i % 2 == 0) kept[i / 2] = key;
            sum += table.get(kept[random.below(i / 2 + 1)]).id;
        }
        System.gc();
        // Asking for the size removes the entries that another thread has found dead so far.
        while (table.size() > n / 2) Thread.yield();
        sum += table.size();
        Reference.reachabilityFence(kept);
        return sum;
    }
}
