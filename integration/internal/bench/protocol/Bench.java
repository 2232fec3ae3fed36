import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** A peer's side of the benchmark protocol, for Java. */
final class Bench {
    interface Workload {
        /** Prepares a sample; not timed. */
        default void before() throws Exception {}

        /** Does one operation. */
        void run() throws Exception;

        /** Gives the checksum after a sample; not timed. */
        long check() throws Exception;
    }

    /** Makes a workload of an operation that returns its own checksum. */
    static Workload checked(Callable<Long> operation) {
        return new Workload() {
            private long sum;

            public void run() throws Exception {
                sum = operation.call();
            }

            public long check() {
                return sum;
            }
        };
    }

    private static final Pattern PAUSE = Pattern.compile("Pause .* ([0-9.]+)ms");

    private final String[] args;

    Bench(String[] args) {
        this.args = args;
    }

    String caseName() {
        return args[0];
    }

    int param(String name) {
        for (String arg : args) {
            if (arg.startsWith(name + "=")) return Integer.parseInt(arg.substring(name.length() + 1));
        }
        throw new IllegalArgumentException("the case has no parameter " + name);
    }

    void serve(Workload workload) throws Exception {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        var requests = new BufferedReader(new InputStreamReader(System.in));
        Path log = logCollections();
        for (String line; (line = requests.readLine()) != null; ) {
            long n = Long.parseLong(line);
            workload.before();
            int earlier = pauses(log).size();
            long cpu = system.getProcessCpuTime(), wall = System.nanoTime();
            for (long i = 0; i < n; i++) workload.run();
            wall = System.nanoTime() - wall;
            cpu = system.getProcessCpuTime() - cpu;
            List<Long> pauses = pauses(log);
            System.out.printf("{\"wall\":%s,\"cpu\":%s,\"check\":%s,\"pauses\":%s}%n",
                    wall, cpu, Long.toUnsignedString(workload.check()), pauses.subList(earlier, pauses.size()));
        }
    }

    // The log gives pauses to the microsecond; the management beans round to milliseconds.
    private static Path logCollections() throws Exception {
        Path log = Files.createTempFile("weft-bench", ".log");
        log.toFile().deleteOnExit();
        String[] options = {"output=" + log, "output_options=filecount=0", "what=gc"};
        ManagementFactory.getPlatformMBeanServer().invoke(
                new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmLog", new Object[] {options}, new String[] {String[].class.getName()});
        return log;
    }

    private static List<Long> pauses(Path log) throws Exception {
        return PAUSE.matcher(Files.readString(log)).results()
                .map(m -> Math.round(Double.parseDouble(m.group(1)) * 1e6))
                .toList();
    }
}
