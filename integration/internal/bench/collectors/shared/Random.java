/** The twin of Random in random.go. */
final class Random {
    private long state;

    int below(int n) {
        long z = state += 0x9e3779b97f4a7c15L;
        z = (z ^ z >>> 30) * 0xbf58476d1ce4e5b9L;
        z = (z ^ z >>> 27) * 0x94d049bb133111ebL;
        return (int) (((z ^ z >>> 31) >>> 32) * n >>> 32);
    }
}
