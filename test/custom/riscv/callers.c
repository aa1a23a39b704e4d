#include "calls.h"

int replaceable(void) { return 100; }

static int nine(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return a - b + c * d - e + f * g - h + 9 * i; }
static unsigned next(unsigned seed) { return seed * 1103515245 + 12345; }

static int sum(int *values, int count, int c, int d, int e, int f, int g, int h, int more) {
  while (count--) more += *values++;
  return more;
}

int main(void) {
  for (int i = 0; i < 3; i++) printf("%d %s\n", narrow(-3 - i, 200, -30000, 60000, i), names[i]);
  printf("%d %d %d\n", cut(0x1280), counter, absent ? absent() : -1);
  printf("%lld\n", straddling(1, 2, 3, 4, 5, 6, 7, -0x123456789abll, 9, 0x7edcba9876543210, -11, -1e12));
  const double others[] = {-2.5, 0.25, 7, __builtin_nan("")};
  for (int i = 0; i < 4; i++) printf("%g\n", floats(1.5f, 0.25, -4, others[i]));
  Three t = three((Three){1, 2, 3});
  Pair p = pair(1, (Pair){20, 300}, (Aligned){4000.5});
  Large given = {{1, 2, 3, 4, 5, 6, 7, 8, 9}, 0x1234567890ll}, got = large(given, 8);
  printf("%d%d%d %d %d %d %d %llx\n", t.a, t.b, t.c, p.a, p.b, given.words[8], got.words[8], got.wide);
  printf("%lld\n", variadic("lidpLidl", 1ll << 40, -2, 3.0, p, given, 6, 7.0, -8ll));
  printf("%lld\n", variadic("iiiiiili", 1, 2, 3, 4, 5, 6, 7ll << 32, 8));
  printf("%lld\n", late(1, 2, 3, 4, 5, 6, 7, 8, 9, 10ll << 32, 11));
  printf("%d %d %d %x\n", apply(nine, 5), growing(7, sum), roomy(1, 2, 3, 4, 5, 6, 7, 8, 9), crowded(next));
  for (int kind = 0; kind < 9; kind++) printf("%x %x\n", dispatch(kind, -0x123456789ll, 37), dispatch(kind, 1ll << 35, 5));
  for (int i = 0; i < 2; i++) {
    union { long double value; s64 halves[2]; } q = {quad(i, i ? 0.1L : -0.1L, 1e300L / 3)};
    printf("%llx %llx\n", q.halves[0], q.halves[1]);
  }
  printf("%g\n", unprototyped(1, 0.5));
  return 0;
}
